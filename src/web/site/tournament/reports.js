// Asks the server about one tournament.

import { get } from "../api.js";

/** @typedef {Record<string, string | number>} ReportQuery */

/** A large field's standings and bracket take megabytes, so a page asks for the part it shows. */
const NO_ROWS = { standings_limit: 0, bracket_rounds: 0 };

/**
 * The query for one player's row and fixtures. It is empty if the text cannot be a name.
 * @param {string | null | undefined} text
 * @returns {ReportQuery}
 */
export const playerQuery = (text) =>
  text && /^[a-z\d][\w.-]{0,30}$/i.test(text) ? { player: text } : {};

/**
 * Fetches a tournament, with one page of the fixtures that match the query.
 * @param {string} name
 * @param {ReportQuery} query
 * @param {AbortSignal} signal
 * @returns {Promise<Tournament>}
 */
export async function getReport(name, query, signal) {
  const pairs = Object.entries({ ...NO_ROWS, ...query }).map(([key, value]) => [
    key,
    String(value),
  ]);
  /** @type {Tournament} */
  const report = await get(`tournaments/${name}?${new URLSearchParams(pairs)}`, signal);
  for (const fixture of report.fixtures)
    fixture.by_organiser = report.decided_by_organiser.some((id) => id === fixture.match);
  return report;
}

/**
 * Fetches a tournament, with all the fixtures that match the query.
 * @param {string} name
 * @param {ReportQuery} query
 * @param {AbortSignal} signal
 */
export async function getWholeReport(name, query, signal) {
  const report = await getReport(name, query, signal);
  while (report.next !== null) {
    const more = await getReport(name, { ...query, from: report.next }, signal);
    report.fixtures.push(...more.fixtures);
    report.next = more.next;
  }
  return report;
}
