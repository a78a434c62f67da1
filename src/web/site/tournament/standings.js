// The standings, with every figure that decides a rank.

import { badge, h, versionMark } from "../dom.js";
import { act } from "../outcome.js";
import { pageQuery, showMore } from "../paging.js";
import { playerLink, resultCounts, section, table } from "../parts.js";
import { freshDealsBadge, hasExtension } from "./extensions.js";
import { isSwiss, pointsText, rankText } from "./formatting.js";
import { buchholzRule, oppositionRule, showSums } from "./sums.js";

const STEP = 50;

/**
 * @typedef {{title: string, cell: (row: Standing) => import("../dom.js").Child, meaning?: string}}
 *   Column
 */

/** @param {Tournament} tournament @param {Standing} row */
function entrant(tournament, row) {
  const { state, presence, versions } = tournament;
  const { name, withdrawn, took_part: tookPart, forfeits } = row;
  const isOver = state === "finished" || state === "cancelled";
  const isRemarkable = !isOver && !["waiting", "hosted"].includes(presence[name]);
  const attendance = hasExtension(tournament, name) ? "extension" : presence[name];
  const badges = [
    withdrawn ? badge("withdrawn") : isRemarkable && badge(attendance),
    row.fresh_deals && freshDealsBadge(),
    !tookPart && forfeits > 0 && badge("unplayed", "has not played"),
  ];
  return h(
    "span",
    {},
    playerLink(name),
    versionMark(versions[name]),
    badges.flatMap((one) => (one ? [" ", one] : [])),
  );
}

/** @param {Tournament} tournament */
const hasTieBreaks = ({ format }) => format !== "tables" && format !== "gauntlet";

/**
 * The columns that decide the rank, most significant first.
 * @param {Tournament} tournament
 * @returns {Column[]}
 */
function rankingColumns(tournament) {
  const { format } = tournament;
  /** @type {(title: string, key: "points" | "buchholz" | "sonneborn_berger") => Column} */
  const openable = (title, key) => ({
    title,
    cell(row) {
      const text = pointsText(row[key]);
      const attributes = {
        class: `figure ${key}`,
        "aria-label": `${title} of ${row.name}: ${text}`,
      };
      const figure = h("button", attributes, text);
      figure.onclick = () => act(() => showSums(tournament.name, row.name));
      return figure;
    },
  });
  /** @type {Column[]} */
  const columns = [];
  if (format === "knockout")
    columns.push({
      title: "Rounds won",
      cell: (row) => h("b", {}, row.rounds_won),
      meaning: "byes included",
    });
  columns.push(openable("Points", "points"));
  if (isSwiss(format))
    columns.push({ ...openable("Buchholz", "buchholz"), meaning: buchholzRule(tournament) });
  if (hasTieBreaks(tournament)) {
    const meaning = "Sonneborn-Berger, the sum of each opposition times the score in that match";
    columns.push({ ...openable("S-B", "sonneborn_berger"), meaning });
  }
  return columns;
}

/**
 * The columns for unplayed matches, without those that are zero for everyone.
 * @param {Tournament} tournament
 */
function unplayedColumns({ totals }) {
  /** @type {{title: string, cell: (counts: UnplayedCounts) => number, meaning: string}[]} */
  const columns = [
    { title: "Byes", cell: (row) => row.byes, meaning: "matches with no opponent, 1 point each" },
    {
      title: "Walkovers",
      cell: (row) => row.walkovers - row.byes,
      meaning: "the opponent was away or had no bot, 1 point each",
    },
    { title: "Forfeits", cell: (row) => row.forfeits, meaning: "matches missed or sat out" },
  ];
  return columns.filter(({ cell }) => cell(totals));
}

/**
 * An entrant who sees only her own row is not told its rank.
 * @param {Tournament} tournament
 */
const isRanked = ({ standings }) => standings.every(({ rank }) => rank > 0);

/** @param {Tournament} tournament @returns {Column[]} */
function columnsOf(tournament) {
  /** @type {Column} */
  const names = { title: "Entrant", cell: (row) => entrant(tournament, row) };
  const ranks = isRanked(tournament) ? [{ title: "#", cell: rankText }] : [];
  if (tournament.paired_rounds === 0) return [names];
  /** @type {(name: string, index: number) => Column} */
  const baseline = (name, index) => ({
    title: `vs ${name}`,
    cell: (row) => pointsText(row.baselines?.[index].points ?? 0),
  });
  return [
    ...ranks,
    names,
    ...rankingColumns(tournament),
    ...tournament.baselines.map(baseline),
    { title: "Won / drawn / lost", cell: (row) => resultCounts(row) },
    { title: "Played", cell: (row) => row.played },
    ...unplayedColumns(tournament),
    { title: "Seed", cell: (row) => row.seed },
  ];
}

/** @param {Tournament} tournament @param {Column[]} columns */
function explanation(tournament, columns) {
  const { ranking, totals, relative_points: isRelative } = tournament;
  const notes = [
    `Ranked by ${ranking}, then seed. Open a figure to see its sum.`,
    totals.tied > 0 && "= marks those whom only the seed separates.",
    tournament.hosted && "@ comes before the version that plays.",
    totals.fresh_deals > 0 &&
      "Fresh deals: its version came after the others' deals were shown, so it played other ones.",
    isRelative && "A match gives its score less the average of that side, and a forfeit gives −1.",
    ...columns.map(({ title, meaning }) => meaning && `${title}: ${meaning}.`),
    hasTieBreaks(tournament) && oppositionRule(tournament),
  ];
  return h("small", "muted", notes.filter(Boolean).join(" "));
}

/** The rows that the visitor has asked for. */
export function standingsQuery() {
  const query = pageQuery(STEP, "from");
  const from = Number(query.get("from"));
  return {
    standings_from: Number.isSafeInteger(from) && from > 0 ? from : 0,
    standings_limit: Number(query.get("limit")),
  };
}

/**
 * Before the start, it lists the entrants.
 * @param {Tournament} tournament with the rows of `standingsQuery`
 */
export function standings(tournament) {
  const { standings: rows, standings_from: from, totals } = tournament;
  const end = from + rows.length;
  const columns = columnsOf(tournament);
  const hasStarted = tournament.paired_rounds > 0;
  const card = table(
    columns.map(({ title }) => title),
    rows.map((row) => columns.map(({ cell }) => cell(row))),
    hasStarted && isRanked(tournament) ? "ranked standings" : "standings",
    rows.map(({ name }) => name),
  );
  card.tabIndex = 0;
  return section(
    hasStarted ? "Standings" : "Entrants",
    card,
    rows.length < totals.rows &&
      h("small", "muted", `These are ${from + 1} to ${end} of ${totals.rows}.`),
    showMore(rows.length, end < totals.rows ? end : null, STEP, "from"),
    hasStarted && isRanked(tournament) && explanation(tournament, columns),
  );
}
