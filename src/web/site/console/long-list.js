// Fetches a list of all players or all bots. One of thousands takes megabytes, so it is fetched
// less often than the page is drawn, and a search does not wait for it.

import { changesSent, get } from "../api.js";

const MOST_ROWS_ALWAYS_FRESH = 1000;
const MS_KEPT_PER_ROW = 2;

/**
 * @type {{name: string, signal: AbortSignal, changes: number, until: number, rows: any[]}
 *   | undefined}
 */
let kept;

/**
 * A change that this tab has made shows at once.
 * @param {"players" | "bots"} name of the route, and of the list in its answer
 * @param {AbortSignal} signal
 */
export async function getLongList(name, signal) {
  const isSame = kept?.name === name && kept.signal === signal && kept.changes === changesSent;
  if (kept && isSame && performance.now() < kept.until) return kept.rows;
  const changes = changesSent;
  /** @type {any[]} */
  const rows = (await get(`console/${name}`, signal))[name];
  const lifetime = rows.length > MOST_ROWS_ALWAYS_FRESH ? rows.length * MS_KEPT_PER_ROW : 0;
  kept = { name, signal, changes, until: performance.now() + lifetime, rows };
  return rows;
}
