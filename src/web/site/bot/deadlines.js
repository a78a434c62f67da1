// Each hosted tournament's deadline, and the version that will play in it.

import { badge, h } from "../dom.js";
import { spanText, zonedTime } from "../times.js";

/** @type {Record<Lack, string>} */
export const LACKS = {
  absent: "nothing was handed in",
  broken: "every version has failed",
  building: "a version is still being built",
  late: "no working version came in time",
  disabled: "the organiser has disabled the bot",
};

/** @param {Deadline} deadline */
function when({ deadline_ms: deadline, takes_versions: isAhead, is_extension: isExtension }) {
  if (deadline === null) return "The deadline is its start, on the organiser's word.";
  const lead = isExtension ? "Your extension" : "The deadline";
  const left = deadline - Date.now();
  if (left <= 0) return `${lead} was ${zonedTime(deadline)}.`;
  return `${lead}: ${zonedTime(deadline)}${isAhead ? `, in ${spanText(left)}` : ""}.`;
}

/** @param {Deadline} deadline */
function whichVersion({ is_entered: isEntered, takes_versions: isAhead, state, version, lack }) {
  if (!isEntered) return "The organiser has not entered this bot.";
  if (version === null) {
    const lead = isAhead ? "No version would play yet" : "It has no version of this bot";
    return lack ? `${lead}: ${LACKS[lack]}.` : `${lead}.`;
  }
  if (isAhead) return `Version ${version} will play, unless a later one passes its trial.`;
  return `Version ${version} ${state === "finished" ? "played" : "plays"}.`;
}

/** @param {Bot} bot */
export function deadlineCards({ deadlines }) {
  /** @param {Deadline} deadline */
  const card = (deadline) =>
    h(
      "div",
      { class: "card padded stack deadline", "data-key": deadline.tournament },
      h(
        "h2",
        "badges",
        h(
          "a",
          { class: "figure", href: `#/tournament/${deadline.tournament}` },
          deadline.tournament,
        ),
        badge(deadline.state),
      ),
      h("p", {}, when(deadline)),
      h("p", deadline.version === null ? "problem" : "muted", whichVersion(deadline)),
    );
  return deadlines.length > 0 && h("div", "deadlines", deadlines.map(card));
}
