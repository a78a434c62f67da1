// What a tournament is, where it stands, and who has won it.

import { isStaff } from "../account.js";
import { badge, capitalised, h } from "../dom.js";
import { heading, playerLink, stateBadge } from "../parts.js";
import { spanText, zonedTime } from "../times.js";
import { fieldText, roundName } from "./formatting.js";

/** @param {TournamentSummary} tournament */
export function deadlineText({ hosted, state, deadline_ms: deadline }) {
  if (!hosted || state === "cancelled") return "";
  if (deadline === null) return state === "open" ? "The deadline for hand-ins is its start." : "";
  const left = deadline - Date.now();
  return left > 0
    ? `The deadline for hand-ins is ${zonedTime(deadline)}, in ${spanText(left)}.`
    : `The deadline for hand-ins was ${zonedTime(deadline)}.`;
}

/** @param {TournamentSummary} tournament @param {number} round */
export function roundText(tournament, round) {
  const { format, total_rounds: rounds } = tournament;
  const isNumbered = format !== "knockout" && format !== "gauntlet";
  return isNumbered ? `Round ${round} of ${rounds}.` : `${roundName(tournament, round)}.`;
}

/** @param {TournamentSummary} tournament one that has not started */
export const startText = ({ expected_start_ms: start }) =>
  start === null ? "It starts on the organiser's word." : `Starts ${zonedTime(start)}.`;

/** @param {Tournament} tournament */
export function progressText(tournament) {
  const {
    state,
    format,
    expected_start_ms: start,
    held_round: held,
    current_round: round,
  } = tournament;
  if (start !== null || state === "open") return startText(tournament);
  if (state === "cancelled") return "It was cancelled, so it has no champion.";
  if (state === "finished" && tournament.held_back === 0)
    return tournament.champion || tournament.private ? "" : "It ended with no champion.";
  if (held !== undefined && tournament.held_back === 0)
    return `Round ${held} waits for the organiser.`;
  if (tournament.set_aside > 0 && tournament.open === 0 && tournament.held_back === 0)
    return "It waits for the organiser's decision.";
  if (format === "gauntlet") return `Against ${tournament.baselines.join(", ")}.`;
  return roundText(tournament, round);
}

/** @param {Tournament} tournament */
export function championCard({
  champion,
  champion_withdrawn: hasWithdrawn,
  champion_level_with: second,
}) {
  if (champion === null) return null;
  return h(
    "div",
    { class: "champion card", "data-key": "champion" },
    h("p", "eyebrow", "Champion"),
    h("b", {}, playerLink(champion), hasWithdrawn && [" ", badge("withdrawn")]),
    second !== null &&
      h("small", "muted", `By seed, being level with ${second} on everything else.`),
  );
}

/** @param {Tournament} tournament */
export function summary(tournament) {
  const { name, game, format } = tournament;
  const about = h(
    "span",
    {},
    h("a", { href: `#/game/${game}` }, game),
    ` · ${capitalised(format)} · ${fieldText(tournament)}`,
    stateBadge(tournament),
  );
  const progress = h(
    "p",
    "muted progress",
    progressText(tournament),
    " ",
    deadlineText(tournament),
  );
  const links = h(
    "div",
    "badges",
    h("a", { class: "more", href: `#/matches?tournament=${name}` }, "Matches"),
    !tournament.private && h("a", { class: "more", href: `#/projector/${name}` }, "Projector"),
    isStaff() && h("a", { class: "more", href: `#/console/tournament?name=${name}` }, "Manage"),
  );
  return h("div", "spread summary", heading(about, name, progress), links);
}
