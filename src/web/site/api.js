// Asks the server. This is the one place that fetches, times out and tries again, so no page handles an outage.

import { clearTrouble, noteAnswer, reportTrouble } from "./outage.js";

/** A server that is silent for this long may be frozen. */
const NOTICE_AFTER_MS = 4000;
const GIVE_UP_AFTER_MS = 30_000;
const RETRY_MS = 1000;

/** The server has no such thing, or finds fault with the question. */
export class Refusal extends Error {}

/** A proxy may ask for patience with 408 or 429. @param {number} status */
const isRefusal = (status) => status >= 400 && status < 500 && status !== 408 && status !== 429;

/**
 * Waits out any outage, with a notice over the page.
 * @template T
 * @param {string} path
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 * @throws {Refusal}
 */
export async function get(path, signal) {
  const request = {};
  const silence = setTimeout(
    () => reportTrouble(request, "The server is not answering."),
    NOTICE_AFTER_MS,
  );
  try {
    for (;;) {
      const attempt = AbortSignal.any([signal, AbortSignal.timeout(GIVE_UP_AFTER_MS)]);
      const response = await fetch(`api/${path}`, { signal: attempt }).catch(() => null);
      const body = await response?.json().catch(() => null);
      signal.throwIfAborted();
      if (response?.ok && body) return body;
      if (response && isRefusal(response.status))
        throw new Refusal(body?.error ?? `the request was refused with status ${response.status}`);
      clearTimeout(silence);
      reportTrouble(
        request,
        body?.error ? `The server has trouble: ${body.error}.` : "The server is out of reach.",
      );
      await pause(RETRY_MS, signal);
    }
  } finally {
    clearTimeout(silence);
    clearTrouble(request);
    if (!signal.aborted) noteAnswer();
  }
}

/** All that are served or stored. @param {AbortSignal} signal */
export async function getGames(signal) {
  /** @type {{games: GameEntry[]}} */
  const { games } = await get("games", signal);
  return games;
}

/** @param {number} ms @param {AbortSignal} signal */
export async function pause(ms, signal) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}
