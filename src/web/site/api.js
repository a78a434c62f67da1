// Talks to the server.

/** The server is away or overloaded, so asking again may help. */
export class Unreachable extends Error {}

/**
 * @template T
 * @param {string} path
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
export async function get(path, signal) {
  const response = await fetch(`api/${path}`, { signal }).catch(() => null);
  const body = await response?.json().catch(() => null);
  signal.throwIfAborted();
  if (!body) throw new Unreachable();
  if (!response?.ok) throw new Error(body.error);
  return body;
}

/** @param {number} ms @param {AbortSignal} signal */
export async function pause(ms, signal) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}
