// Asks the server about one tournament.

import { get } from "../api.js";

/** @typedef {Record<string, string | number>} ReportQuery */

/**
 * Fetches a tournament, with one page of the fixtures that match the query.
 * @param {string} name
 * @param {ReportQuery} query
 * @param {AbortSignal} signal
 * @returns {Promise<Tournament>}
 */
export async function getReport(name, query, signal) {
  const pairs = Object.entries(query).map(([key, value]) => [key, String(value)]);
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
