// Keeps a page current. It polls, because a browser allows a site only six open streams across all
// its tabs.

import { update } from "./dom.js";
import { restoreScrollPosition } from "./scroll-position.js";

/** @typedef {import("./dom.js").Child} Child */

const REFRESH_MS = 1500;
/**
 * One function for each running `keepFresh`, which ends its wait for the next refresh.
 * @type {Set<() => void>}
 */
const wakers = new Set();

/** Redraws the page without waiting for the next poll. */
export function refreshNow() {
  for (const wake of wakers) wake();
}

document.addEventListener("visibilitychange", refreshNow);

/**
 * Fills an element with what `draw` returns, and repeats until the signal aborts. A hidden tab does
 * not poll.
 * @param {Element} container
 * @param {() => Promise<(Child | Child[])[]>} draw fetches with `get`, and builds new elements
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export async function keepFresh(container, draw, signal) {
  for (;;) {
    /** @type {PromiseWithResolvers<void>} */
    const { promise: woken, resolve: wake } = Promise.withResolvers();
    wakers.add(wake);
    try {
      signal.throwIfAborted();
      const content = await draw();
      signal.throwIfAborted();
      update(container, ...content);
      restoreScrollPosition();
      if (!document.hidden) setTimeout(wake, REFRESH_MS);
      await woken;
    } finally {
      wakers.delete(wake);
    }
  }
}
