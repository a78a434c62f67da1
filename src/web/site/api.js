// The client of the HTTP API. All timeouts and retries are here, so no page handles an outage.

import { clearTrouble, noteAnswer, reportTrouble } from "./outage.js";

/** A server that is silent for this long may be frozen. */
const NOTICE_AFTER_MS = 4000;
const GIVE_UP_AFTER_MS = 30_000;
const RETRY_MS = 1000;

/** A 4xx answer: the resource does not exist, or the request is invalid. It is not retried. */
export class Refusal extends Error {
  /** @param {string} why @param {number} status */
  constructor(why, status = 404) {
    super(why);
    this.status = status;
  }
}

/** @param {Response} response @param {{error?: string} | null} body */
const refusal = ({ status }, body) =>
  new Refusal(body?.error ?? `the request was refused with status ${status}`, status);

/**
 * A whole room sees the projector, so it shows what a visitor may see, whoever is signed in.
 * @returns {Record<string, string>}
 */
const viewHeaders = () =>
  location.hash.startsWith("#/projector") ? { "matchline-public-view": "1" } : {};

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
 * @param {unknown} [question] is posted, and must change nothing
 * @returns {Promise<T>}
 * @throws {Refusal}
 */
export async function get(path, signal, question) {
  const posting = question !== undefined && { method: "POST", body: JSON.stringify(question) };
  const request = {};
  const silence = setTimeout(
    () => reportTrouble(request, "The server is not answering."),
    NOTICE_AFTER_MS,
  );
  try {
    for (;;) {
      const attempt = AbortSignal.any([signal, AbortSignal.timeout(GIVE_UP_AFTER_MS)]);
      const response = await fetch(`api/${path}`, {
        signal: attempt,
        headers: viewHeaders(),
        ...posting,
      }).catch(() => null);
      const body = await response?.json().catch(() => null);
      signal.throwIfAborted();
      if (response?.ok && body) return body;
      if (response && isRefusal(response.status)) throw refusal(response, body);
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

/** Grows with each change that this tab has asked for. */
export let changesSent = 0;

/**
 * Asks for a change. It is sent once, since it may have happened even if no answer comes.
 * @template T
 * @param {string} path
 * @param {BodyInit} [body]
 * @returns {Promise<T>}
 */
export async function send(path, body, method = "POST") {
  const response = await fetch(`api/${path}`, { method, body }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (method !== "GET") changesSent += 1;
  if (!response || (response.ok && !answer))
    throw new Error("no answer came from the server; see whether it was done before you try again");
  if (!response.ok) throw refusal(response, answer);
  return answer;
}

/**
 * Fetches what the visitor has just asked to see, and fails at once in an outage.
 * @template T
 * @param {string} path
 * @returns {Promise<T>}
 */
export const getOnce = (path) => send(path, undefined, "GET");

/**
 * Fetches a file, and fails at once in an outage.
 * @param {string} path
 * @param {AbortSignal} signal
 */
export async function getFile(path, signal) {
  const response = await fetch(`api/${path}`, { signal, headers: viewHeaders() }).catch(() => null);
  if (!response) throw new Error("the server is out of reach; load this page again");
  if (!response.ok) throw refusal(response, await response.json().catch(() => null));
  return response.arrayBuffer();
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
