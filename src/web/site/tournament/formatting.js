// How points, ranks and rounds are written.

/**
 * Rounds to thousandths, which is the precision of the ranking.
 * @param {number} points
 */
export function pointsText(points) {
  const size = Math.round(1000 * Math.abs(points)) / 1000;
  const digits = size % 1 === 0.5 ? `${Math.floor(size) || ""}½` : String(size);
  return points < 0 && size > 0 ? `−${digits}` : digits;
}

/** @param {Standing} row */
export const rankText = ({ rank, tied }) => (tied ? `${rank}=` : String(rank));

/** @param {number} count @param {string} one @param {string} many */
export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

/**
 * A hosted tournament in which nobody is entered takes in every bot as it starts.
 * @param {TournamentSummary} tournament
 */
export const takesEveryBot = ({ hosted, state, entrants }) =>
  hosted && state === "open" && entrants === 0;

/** @param {TournamentSummary} tournament */
export const fieldText = (tournament) =>
  takesEveryBot(tournament)
    ? "every bot that is handed in"
    : counted(tournament.entrants, "entrant");

/** @param {TournamentSummary} tournament @param {number} round */
export function roundName({ format, total_rounds: rounds, baselines }, round) {
  if (format === "gauntlet") return `Against ${baselines[round - 1]}`;
  const named = format === "knockout" ? ["Final", "Semifinals", "Quarterfinals"] : [];
  return named[rounds - round] ?? `Round ${round}`;
}

/** @param {string} format */
export const isSwiss = (format) => format === "swiss" || format === "swiss-tables";

const MOST_NAMES_IN_A_SENTENCE = 20;

/** @param {string[]} names */
export function namesText(names) {
  const shown = names.slice(0, MOST_NAMES_IN_A_SENTENCE).join(", ");
  const more = names.length - MOST_NAMES_IN_A_SENTENCE;
  return more > 0 ? `${shown} and ${more} more` : shown;
}
