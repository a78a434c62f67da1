// The orders that staff have given.

import { get } from "../api.js";
import { emptyState, h } from "../dom.js";
import { pageQuery, showMore } from "../paging.js";
import { table } from "../parts.js";
import { shortTime } from "../times.js";

const STEP = 50;

/** @param {AbortSignal} signal */
export async function drawLog(signal) {
  /** @type {{orders: {unix_ms: number, author: string | null, words: string[]}[], next: number | null}} */
  const { orders, next } = await get(`console/orders?${pageQuery(STEP, "from")}`, signal);
  if (orders.length === 0)
    return [emptyState("No orders yet", "Each one that changes something is kept here.")];
  const rows = orders.map(({ unix_ms: time, author, words }) => [
    shortTime(time),
    author ?? h("span", "muted", "the command line"),
    h("code", {}, words.join(" ")),
  ]);
  return [
    table(["When", "Who", "Order"], rows, "orders wrapped"),
    showMore(orders.length, next, STEP, "from"),
  ];
}
