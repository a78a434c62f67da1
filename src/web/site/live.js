// Keeps a page current. It polls, because a browser allows a site only six open streams across all its tabs.

import { update } from "./dom.js";
import { restoreScrollPosition } from "./scroll-position.js";

/** @typedef {import("./dom.js").Child} Child */

const REFRESH_MS = 1500;
/** Each drawing that is under way or waiting has a way to be woken. @type {Set<() => void>} */
const wakers = new Set();

/** For when the visitor has made a choice. */
export function refreshNow() {
  for (const wake of wakers) wake();
}

document.addEventListener("visibilitychange", refreshNow);

/**
 * Fills an element with what `draw` gives, again and again until the signal. A hidden tab rests.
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
