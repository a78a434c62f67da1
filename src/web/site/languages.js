// What a bot that is handed in can be written in.

import { h } from "./dom.js";

/** @param {Language[]} languages */
export function languageBadges(languages) {
  /** @param {Language} language */
  const badge = ({ name, version, everywhere }) =>
    h("span", "badge", `${name} ${version}${everywhere ? "" : " (only on some workers)"}`);
  return languages.length > 0
    ? h("div", "badges", languages.map(badge))
    : h("p", "muted", "No worker has said what languages it has.");
}

/** @param {Language[]} languages @param {string} game */
export const handInCard = (languages, game) =>
  h(
    "div",
    "card stack padded",
    h(
      "p",
      "muted",
      "This server can run your bot for you. Hand it in here, or with the adapter's --submit.",
    ),
    languageBadges(languages),
    h("a", { class: "more", href: `#/bot/${game}` }, "Hand in from the browser"),
  );
