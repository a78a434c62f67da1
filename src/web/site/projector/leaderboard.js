// The standings in large type, a page at a time.

import { displayName } from "../display-names.js";
import { badge, h } from "../dom.js";
import { stateBadge } from "../parts.js";
import { freshDealsBadge, hasExtension } from "../tournament/extensions.js";
import { progressText, roundText } from "../tournament/summary.js";
import { isSwiss, counted, pointsText, rankText } from "../tournament/formatting.js";

const ROWS = 10;
const PAGE_MS = 8000;
/** A longer name is set smaller, and may take two lines. */
const SHORT_NAME = 11;

/**
 * The figures that rank an entrant, other than its points.
 * @param {Tournament} tournament
 * @param {Standing} row
 */
function otherFigures({ format }, row) {
  if (!row.took_part) return row.forfeits > 0 ? "has not\nplayed" : "";
  if (format === "knockout") return `${counted(row.rounds_won, "round")}\nwon`;
  if (!row.shares_points) return "";
  const figures = [
    isSwiss(format) && `Buch. ${pointsText(row.buchholz)}`,
    (isSwiss(format) || format === "round-robin") && `S-B ${pointsText(row.sonneborn_berger)}`,
    !isSwiss(format) && counted(row.wins, "win"),
  ];
  return figures.filter(Boolean).join("\n");
}

/** @param {Tournament} tournament @param {Standing} row */
function line(tournament, row) {
  const hasStarted = tournament.paired_rounds > 0;
  const leads = row.rank === 1 && !row.tied && row.took_part;
  return h(
    "li",
    { class: leads ? "leader" : "", "data-key": row.name },
    h("span", "rank", hasStarted && rankText(row)),
    h(
      "span",
      "who",
      h("b", row.name.length > SHORT_NAME ? "long" : "", row.name),
      h(
        "span",
        "remarks",
        row.withdrawn && badge("withdrawn"),
        hasExtension(tournament, row.name) && badge("extension"),
        row.fresh_deals && freshDealsBadge(),
        displayName(row.name),
      ),
    ),
    hasStarted &&
      h(
        "span",
        "score",
        h("small", {}, otherFigures(tournament, row)),
        h("b", {}, pointsText(row.points)),
      ),
  );
}

/**
 * The page to show now. The first page alternates with the others: 0, 1, 0, 2, and so on.
 * @param {number} pages
 */
function pageNow(pages) {
  const turn = Math.floor(performance.now() / PAGE_MS);
  if (pages <= 1 || turn % 2 === 0) return 0;
  const laterPages = pages - 1;
  return 1 + (Math.floor(turn / 2) % laterPages);
}

/**
 * The rows to show now.
 * @param {number} rows how many the standings had when they were last fetched
 */
export const leaderboardQuery = (rows) => ({
  standings_from: ROWS * pageNow(Math.ceil(rows / ROWS)),
  standings_limit: ROWS,
});

/** @param {number} replays @param {number} heldBack */
function comingText(replays, heldBack) {
  if (replays === 0) return heldBack > 0 && "The latest results are not counted yet.";
  return `${counted(replays, "result")} still to show${heldBack > replays ? " in this run" : ""}.`;
}

/**
 * @param {Tournament} tournament with only the results shown so far
 * @param {{round: number | undefined, replays: number}} show the round of the match on the screen,
 *   and how many replays are sure to be shown
 */
export function leaderboard(tournament, { round, replays }) {
  const {
    name,
    state,
    standings: rows,
    standings_from: from,
    totals,
    held_back: heldBack,
  } = tournament;
  const notes = [
    round ? roundText(tournament, round) : progressText(tournament),
    comingText(replays, heldBack),
    totals.rows > ROWS && `Places ${from + 1} to ${from + rows.length} of ${totals.rows}.`,
    tournament.paired_rounds > 0 &&
      rows.some((row) => row.tied) &&
      "An = marks a tie that the seed breaks.",
  ];
  return [
    h(
      "h1",
      name.length > SHORT_NAME ? "long" : "",
      h("a", { href: `#/tournament/${name}` }, name),
      " ",
      state === "finished" && heldBack > 0 ? badge("replay") : stateBadge(tournament),
    ),
    h("p", "muted progress", notes.filter(Boolean).join(" ")),
    h(
      "ol",
      {},
      rows.map((row) => line(tournament, row)),
    ),
  ];
}
