// What a tournament is, where it stands, and who has won it.

import { capitalised, h } from "../dom.js";
import { heading, playerLink, stateBadge } from "../parts.js";
import { counted, roundName } from "./formatting.js";

const VOIDED_LINKS = 20;

/** @param {number} unixMs */
const timeText = (unixMs) => new Date(unixMs).toLocaleString();

/** @param {Tournament} tournament */
export function progressText(tournament) {
  const {
    state,
    format,
    expected_start_ms: start,
    held_round: held,
    current_round: round,
  } = tournament;
  if (start !== null) return `Starts ${timeText(start)}.`;
  if (state === "open") return "It starts on the organiser's word.";
  if (state === "cancelled") return "It was cancelled, so it has no champion.";
  if (state === "finished" && tournament.held_back === 0)
    return tournament.champion ? "" : "It ended with no champion.";
  if (held !== undefined && tournament.held_back === 0)
    return `Round ${held} waits for the organiser.`;
  const isNumbered = format !== "knockout" && format !== "gauntlet";
  return isNumbered
    ? `Round ${round} of ${tournament.total_rounds}.`
    : `${roundName(tournament, round)}.`;
}

/**
 * Why it does not go on, if something is wrong.
 * @param {TournamentSummary} tournament
 */
export function problemNotice({ state, stalled, unplayable, missed_start: missedStart }) {
  if (unplayable !== undefined)
    return h("p", "notice", `The server cannot play this tournament: ${unplayable}.`);
  if (missedStart !== undefined && state === "open")
    return h("p", "notice", `It did not start at its set time: ${missedStart}.`);
  if (!stalled || state !== "paused") return null;
  const { players, tries, why } = stalled;
  const cause = `The match of ${players.join(", ")} was aborted ${tries} times (${why}).`;
  return h("p", "notice", `${cause} The tournament waits for the organiser.`);
}

/** @param {Tournament} tournament */
export function championCard({ champion, standings }) {
  if (champion === null) return null;
  return h(
    "div",
    { class: "champion card", "data-key": "champion" },
    h("p", "eyebrow", "Champion"),
    h("b", {}, playerLink(champion)),
    standings[0].tied &&
      h("small", "muted", `By seed, being level with ${standings[1].name} on everything else.`),
  );
}

/** @param {Tournament} tournament */
export function voidNote({ voided }) {
  if (voided.length === 0) return null;
  const links = voided
    .slice(-VOIDED_LINKS)
    .flatMap((id) => [" ", h("a", { class: "figure", href: `#/match/${id}` }, `#${id}`)]);
  const lead = `The organiser has voided ${counted(voided.length, "match", "matches")}, left out of all figures here`;
  return h(
    "p",
    { class: "muted voided", "data-key": "voided" },
    lead,
    voided.length > VOIDED_LINKS ? ". The latest:" : ":",
    links,
  );
}

/** @param {Tournament} tournament */
export function summary(tournament) {
  const { name, game, format, entrants, deadline_ms: deadline } = tournament;
  const about = h(
    "span",
    {},
    h("a", { href: `#/game/${game}` }, game),
    ` · ${capitalised(format)} · ${counted(entrants, "entrant")}`,
    stateBadge(tournament),
  );
  const progress = h(
    "p",
    "muted progress",
    progressText(tournament),
    deadline !== null && ` Versions as of ${timeText(deadline)}.`,
  );
  const links = h(
    "div",
    "badges",
    h("a", { class: "more", href: `#/matches?tournament=${name}` }, "Matches"),
    h("a", { class: "more", href: `#/projector/${name}` }, "Projector"),
  );
  return h("div", "spread summary", heading(about, name, progress), links);
}
