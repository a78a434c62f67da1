// A tournament's sheet of marks.

import { get } from "../api.js";
import { h } from "../dom.js";
import { section, table } from "../parts.js";

const MOST_SHOWN = 200;

/**
 * The server works the sheet out from every match, so it is fetched again only after a change.
 * @type {{state: string, signal: AbortSignal, sheet: Sheet} | undefined}
 */
let latest;

/** @param {TournamentSummary} tournament @param {AbortSignal} signal */
async function preview(tournament, signal) {
  const state = JSON.stringify(tournament);
  if (latest?.state !== state || latest.signal !== signal)
    latest = {
      state,
      signal,
      sheet: await get(`tournaments/${tournament.name}/marks?format=json`, signal),
    };
  const { headings: inFileOrder, rows } = latest.sheet;
  // The files begin with the class list's columns, which would push the marks out of view.
  const first = inFileOrder.indexOf("name");
  const headings = [...inFileOrder.slice(first), ...inFileOrder.slice(0, first)];
  const cells = rows
    .slice(0, MOST_SHOWN)
    .map((row) => headings.map((heading) => new Map(row).get(heading)));
  const card = table(headings, cells, "sheet");
  card.tabIndex = 0;
  return [
    card,
    rows.length > MOST_SHOWN && h("small", "muted", `The files have all ${rows.length} rows.`),
  ];
}

/** @param {TournamentSummary} tournament @param {AbortSignal} signal */
export async function drawMarks(tournament, signal) {
  const { name, state, format } = tournament;
  const isFinished = state === "finished";
  if (!isFinished && !(format === "gauntlet" && (state === "running" || state === "paused")))
    return null;
  /** @param {string} label @param {string} kind */
  const download = (label, kind) =>
    h(
      "a",
      { class: "action", href: `api/tournaments/${name}/marks?format=${kind}`, download: "" },
      label,
    );
  return section(
    isFinished ? "Marks" : "Marks so far",
    h("div", "badges", download("CSV, for the course system", "csv"), download("Excel", "xlsx")),
    isFinished
      ? await preview(tournament, signal)
      : h("small", "muted", "Those with matches left have no points in it yet."),
  );
}
