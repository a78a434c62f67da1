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

/**
 * Says in which tournaments a version that is handed in now would not play.
 * @param {Bot} bot
 */
export function handInWarning({ deadlines }) {
  const missed = deadlines.filter(
    ({ state, takes_versions: isAhead }) => state !== "finished" && !isAhead,
  );
  const reasons = missed.map(({ tournament, is_entered: isEntered }) =>
    isEntered
      ? `${tournament} takes no more versions.`
      : `This bot is not entered in ${tournament}.`,
  );
  return (
    missed.length > 0 &&
    h("p", "notice", `${reasons.join(" ")} What you hand in now does not play there.`)
  );
}

/**
 * What each tournament makes of a version.
 * @param {VersionDetails} version
 * @param {Deadline[]} deadlines
 */
export function tournamentBadges({ version, status, submitted }, deadlines) {
  return deadlines.map((deadline) => {
    const { tournament, state, takes_versions: isAhead, deadline_ms: due } = deadline;
    if (deadline.version === version) {
      const verb = state === "finished" ? "played" : "plays";
      return badge("win", `${isAhead ? "will play" : verb} in ${tournament}`);
    }
    const isLate = due === null ? version > (deadline.version ?? 0) : Date.parse(submitted) > due;
    const isOpenQuestion = deadline.is_entered && state !== "finished" && status === "ready";
    return isOpenQuestion && !isAhead && isLate && badge("late", `too late for ${tournament}`);
  });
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
