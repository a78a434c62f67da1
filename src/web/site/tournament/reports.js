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
export function getReport(name, query, signal) {
  const pairs = Object.entries(query).map(([key, value]) => [key, String(value)]);
  return get(`tournaments/${name}?${new URLSearchParams(pairs)}`, signal);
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
