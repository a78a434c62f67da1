// The client of the HTTP API. All timeouts and retries are here, so no page handles an outage.

import { clearTrouble, noteAnswer, reportTrouble } from "./outage.js";

/** A server that is silent for this long may be frozen. */
const NOTICE_AFTER_MS = 4000;
const GIVE_UP_AFTER_MS = 30_000;
const RETRY_MS = 1000;

/** A 4xx answer: the resource does not exist, or the request is invalid. It is not retried. */
export class Refusal extends Error {}

/**
 * 408 and 429 are temporary, and may come from a proxy, so they are retried.
 * @param {number} status
 */
const isRefusal = (status) => status >= 400 && status < 500 && status !== 408 && status !== 429;

/**
 * Fetches JSON. During an outage it shows a notice, and retries until the server answers.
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

/**
 * Lists the games that are served, and those that only have stored matches.
 * @param {AbortSignal} signal
 */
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
