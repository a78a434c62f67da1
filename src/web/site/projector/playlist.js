// Decides which match the projector shows, and keeps its progress in the address.

import { get } from "../api.js";
import { queryParams, setQueryParams } from "../query-params.js";
import { isAborted } from "../playback.js";

/**
 * Replays fall no further behind than this. The results of older matches are counted without being
 * shown.
 */
const MOST_REPLAYS = 20;

/** The number of the last match whose result the audience has seen. */
export function lastSeen() {
  const id = Number(queryParams().get("seen"));
  return Number.isSafeInteger(id) && id > 0 ? id : 0;
}

/** @param {number} id */
export function markSeen(id) {
  if (id > lastSeen()) setQueryParams({ seen: id });
}

/**
 * The oldest first.
 * @param {string} name
 * @param {boolean} live
 * @param {AbortSignal} signal
 */
export async function latestMatches(name, live, signal) {
  /** @type {{matches: Match[]}} */
  const { matches } = await get(
    `matches?tournament=${name}&limit=${MOST_REPLAYS}&live=${live}`,
    signal,
  );
  return matches.sort((one, other) => one.match - other.match);
}

/**
 * Counts every match that has ended as seen.
 * @param {string} name
 * @param {AbortSignal} signal
 */
export async function skipToPresent(name, signal) {
  markSeen((await latestMatches(name, false, signal)).at(-1)?.match ?? 0);
}

/**
 * A live match that can be seen, the one after `previous` if there are several. Otherwise the first
 * that the audience has not seen, which may be a battle that is hidden until it ends. Sealed
 * matches cannot be shown, so their results are counted as they come.
 * @param {Tournament} tournament
 * @param {number} previous
 * @param {AbortSignal} signal
 */
export async function nextMatch(tournament, previous, signal) {
  const { name, sealed, decided_by_organiser: decided } = tournament;
  if (sealed) {
    await skipToPresent(name, signal);
    return undefined;
  }
  const live = await latestMatches(name, true, signal);
  const visible = live.filter(({ hidden }) => !hidden);
  if (visible.length > 0) return visible.find(({ match }) => match > previous) ?? visible[0];
  const stored = await latestMatches(name, false, signal);
  /** @param {Match} match */
  const counts = (match) => !match.void && (!isAborted(match) || decided.includes(match.match));
  const unseen = [...stored, ...live].filter((match) => match.match > lastSeen() && counts(match));
  return unseen.sort((one, other) => one.match - other.match).at(0);
}
