// What holds a tournament up or limits what it shows, and what the organiser has done about it.

import { isStaff } from "../account.js";
import { h } from "../dom.js";
import { extensionCount, isPastDeadline, SEAL_REASON } from "./extensions.js";
import { counted, namesText } from "./formatting.js";

const MOST_LINKS = 20;

/**
 * Why it does not go on, if something is wrong.
 * @param {TournamentSummary} tournament
 */
export function problem({ state, stalled, unplayable, missed_start: missedStart }) {
  if (unplayable !== undefined) return `The server cannot play this tournament: ${unplayable}.`;
  if (missedStart !== undefined && state === "open")
    return `It did not start at its set time: ${missedStart}.`;
  if (!stalled || state !== "paused") return null;
  const { players, tries, why } = stalled;
  const cause = `The match of ${players.join(", ")} was aborted ${tries} times (${why}).`;
  return `${cause} The tournament waits for the organiser.`;
}

/** @param {TournamentSummary} tournament */
function setAside({ state, set_aside: count }) {
  if (count === 0 || state === "cancelled") return null;
  const lead = `${counted(count, "match is", "matches are")} set aside for the organiser to decide`;
  return `${lead}, as the referee failed after a reply.`;
}

/** @param {TournamentSummary} tournament */
const builds = ({ awaited_builds: names }) =>
  names && `It waits for the builds of ${namesText(names)}.`;

/** @param {Tournament} tournament */
const workers = ({ awaits_workers: isShort }) =>
  isShort && "It is held up: the server has too few workers to run the bots of one match.";

/** @param {Tournament} tournament */
function deadline(tournament) {
  if (tournament.sealed)
    return `${SEAL_REASON}, so matches show ${isStaff() ? "players " : ""}only their results until the last deadline has passed.`;
  if (tournament.state === "open" && isPastDeadline(tournament))
    return "The deadline has passed. A version that is handed in now counts only with an extension.";
  const awaited = extensionCount(tournament);
  if (awaited === 0) return null;
  return `The matches of ${counted(awaited, "entrant")} wait for an extension to end.`;
}

/** @param {Tournament} tournament */
function privacy(tournament) {
  if (!tournament.private) return null;
  return isStaff()
    ? "This gauntlet is private: each entrant sees only its own results."
    : "This gauntlet is private, so you see only your own results.";
}

/** @param {Tournament} tournament */
export const notices = (tournament) =>
  [privacy, problem, setAside, builds, workers, deadline].flatMap((notice) => {
    const text = notice(tournament);
    return text ? h("p", "notice", text) : [];
  });

/** @param {string} kind @param {string} lead @param {number[]} ids */
function matchesNote(kind, lead, ids) {
  if (ids.length === 0) return null;
  const links = ids
    .slice(-MOST_LINKS)
    .flatMap((id) => [" ", h("a", { class: "figure", href: `#/match/${id}` }, `#${id}`)]);
  return h(
    "p",
    { class: `muted ${kind}`, "data-key": kind },
    lead,
    ids.length > MOST_LINKS ? ". The latest:" : ":",
    links,
  );
}

/** @param {Tournament} tournament */
export function organisersNotes({ voided, decided_by_organiser: decided }) {
  /** @param {number[]} ids */
  const matches = (ids) => counted(ids.length, "match", "matches");
  return [
    matchesNote(
      "decided",
      `The organiser has decided ${matches(decided)} in which the referee failed`,
      decided,
    ),
    matchesNote(
      "voided",
      `The organiser has voided ${matches(voided)}, left out of all figures here`,
      voided,
    ),
  ];
}
