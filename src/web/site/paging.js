// Paging of long lists. All visible rows come from one answer, so a list that changes never repeats
// or drops a row.

import { h } from "./dom.js";
import { queryParams, setQueryParams } from "./query-params.js";

/** The most that the API gives in one answer. */
const MOST_ROWS = 1000;

/**
 * How many rows the visitor has asked for.
 * @param {number} step
 */
function rowsShown(step) {
  const requested = Math.floor(Number(queryParams().get("shown"))) || 0;
  return Math.min(MOST_ROWS, Math.max(step, requested));
}

/**
 * The query for the rows to show.
 * @param {number} step
 * @param {"from" | "before"} cursor what the route calls the start of a page
 */
export function pageQuery(step, cursor) {
  const start = queryParams().get(cursor);
  const query = new URLSearchParams({ limit: String(rowsShown(step)) });
  if (start) query.set(cursor, start);
  return query;
}

/**
 * A button that makes the list longer, and at its longest a link to the rows that follow.
 * @param {number} rows how many the API gave. A search that stops early gives fewer than were asked
 *   for.
 * @param {number | null} next as the API gave it
 * @param {number} step
 * @param {"from" | "before"} cursor
 */
export function showMore(rows, next, step, cursor) {
  if (next === null) return null;
  if (rows === MOST_ROWS || rows < rowsShown(step)) {
    const following = queryParams();
    following.set(cursor, String(next));
    return h(
      "a",
      { class: "more", href: `${location.hash.split("?")[0]}?${following}` },
      "Next page",
    );
  }
  const button = h("button", { class: "more", "data-key": "more" }, "Show more");
  button.onclick = () => setQueryParams({ shown: rowsShown(step) + step });
  return button;
}
