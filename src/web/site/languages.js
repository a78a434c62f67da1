// What a bot that is handed in can be written in.

import { h } from "./dom.js";

/** @param {Language[]} languages */
export function languageList(languages) {
  /** @param {Language} language */
  const badge = ({ name, version, everywhere }) =>
    h("span", "badge", `${name} ${version}${everywhere ? "" : " (only on some workers)"}`);
  const lead =
    languages.length > 0
      ? "This server can run your bot for you. Hand it in with the adapter's --submit. It has:"
      : "This server can run your bot for you, but no worker has said what languages it has.";
  return h(
    "div",
    "card stack padded",
    h("p", "muted", lead),
    h("div", "badges", languages.map(badge)),
  );
}
