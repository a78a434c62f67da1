// Decides which matches the projector shows, and keeps its progress in the address.

import { get, pause } from "../api.js";
import { isAborted } from "../match-heading.js";
import { queryParams, setQueryParams } from "../query-params.js";

/**
 * Replays fall no further behind than this. The results of older matches are counted without being
 * shown.
 */
const MOST_REPLAYS = 20;
/** A run of replays is never cut short, so it is brief while a live match could begin. */
const REPLAYS_BETWEEN_LIVE = 3;
/** A match that is live for less than this is better seen as a replay, in its turn. */
export const LIVE_CHECK_MS = 2000;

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
 * The live matches that can be seen, and that were live a moment ago too.
 * @param {string} name
 * @param {Match[]} live as they are now
 * @param {AbortSignal} signal
 */
export async function stillLive(name, live, signal) {
  await pause(LIVE_CHECK_MS, signal);
  const later = await latestMatches(name, true, signal);
  return later.filter(({ match, hidden }) => !hidden && live.some((it) => it.match === match));
}

/**
 * What to show next: a live match that can be seen, the one after `previous` if there are several.
 * Otherwise a run of the first that the audience has not seen, or a battle that is hidden until it
 * ends. Sealed matches cannot be shown, so their results are counted as they come.
 * @param {Tournament} tournament
 * @param {number} previous
 * @param {AbortSignal} signal
 * @returns {Promise<Match[]>}
 */
export async function nextMatches(tournament, previous, signal) {
  const { name, state, sealed, decided_by_organiser: decided } = tournament;
  if (sealed) {
    await skipToPresent(name, signal);
    return [];
  }
  const live = await latestMatches(name, true, signal);
  const stored = await latestMatches(name, false, signal);
  /** @param {Match} match */
  const counts = (match) => !match.void && (!isAborted(match) || decided.includes(match.match));
  // A match that ends between the two requests is in both lists.
  const latest = new Map([...live, ...stored].map((match) => [match.match, match]));
  const unseen = [...latest.values()]
    .filter((match) => match.match > lastSeen() && counts(match))
    .sort((one, other) => one.match - other.match);

  let visible = [...latest.values()].filter((match) => match.live && !match.hidden);
  // To go to a live match is to pass over those that began before it.
  if (visible.length > 0 && unseen.length > 0 && unseen[0] !== visible[0])
    visible = await stillLive(name, visible, signal);
  if (visible.length > 0) return [visible.find(({ match }) => match > previous) ?? visible[0]];

  const firstLive = unseen.findIndex((match) => match.live);
  if (firstLive === 0) return [unseen[0]];
  const most = state === "running" ? REPLAYS_BETWEEN_LIVE : MOST_REPLAYS;
  return unseen.slice(0, firstLive < 0 ? most : Math.min(most, firstLive));
}
