// What the projector shows when it shows no match: the champion, the bracket, or what it waits for.

import { emptyState } from "../dom.js";
import { bracket, tableInRound } from "../tournament/bracket.js";
import { notices } from "../tournament/notices.js";
import { championCard, progressText } from "../tournament/summary.js";

/** As many as can be read from the back of a room. */
const BRACKET_ROUNDS = 4;
export const INTERLUDE_QUERY = { bracket_rounds: BRACKET_ROUNDS, bracket_part: "next" };

/**
 * The part with the next tie to be decided, or else with the final.
 * @param {Tournament} tournament
 */
function currentBracket(tournament) {
  const { bracket: ties, total_rounds: rounds } = tournament;
  const next = ties.find(({ decided }) => !decided) ?? ties[ties.length - 1];
  const round = Math.min(rounds, next.round + BRACKET_ROUNDS - 1);
  const top = { round, table: tableInRound(next, round) };
  return bracket(tournament, top, round - BRACKET_ROUNDS + 1);
}

/** @param {Tournament} tournament */
function waiting(tournament) {
  /** @type {Record<string, string>} */
  const titles = {
    open: "Waiting for the start",
    running: tournament.sealed ? "The matches are sealed" : "Waiting for the next match",
    paused: "Paused",
  };
  const title = titles[tournament.state] ?? "The tournament is over";
  return emptyState(title, progressText(tournament), ` Follow along at ${location.host}`);
}

/** @param {Tournament} tournament with only the results shown so far */
export function interlude(tournament) {
  const hasBracket = tournament.bracket.length > 0;
  return [
    ...notices(tournament),
    championCard(tournament),
    hasBracket && currentBracket(tournament),
    !hasBracket &&
      tournament.champion === null &&
      tournament.held_back === 0 &&
      waiting(tournament),
  ];
}
