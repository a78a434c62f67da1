// Fetches a match's frames from the server, and hands them to a playback.

import { get, getFile, getGames, pause, Refusal } from "./api.js";
import { capitalised, emptyState, h } from "./dom.js";
import { pageStart } from "./frame-store.js";
import { replayFileStage } from "./games/replay-file.js";
import { Playback } from "./playback.js";
import { SEAL_REASON } from "./tournament/extensions.js";
import { viewerFor } from "./viewers.js";

const LIVE_POLL_MS = 500;

/**
 * @typedef {object} FeedOptions
 * @property {number} [at] the frame that will be shown first
 * @property {(page: FramePage) => void} [onPage] is given each page, even one with no frames
 */

/** @param {unknown} error */
function asRefusal(error) {
  if (error instanceof Refusal) return error;
  throw error;
}

/**
 * Shows a match, and returns when it is over. A live one is opened again at its end, with its
 * secrets. One that the server has lost is laid out again as `cut_off`, with the frames received so
 * far. One that is sealed or has no frames has no playback. The playback fetches frames until the
 * signal aborts.
 * @param {string | number} id
 * @param {(match: Match, container: HTMLElement) => void} layOut puts the playback's container on
 *   the page
 * @param {(playback: Playback) => void} opened
 * @param {AbortSignal} signal
 * @param {FeedOptions} options
 */
export async function followMatch(id, layOut, opened, signal, options = {}) {
  /** @type {Playback | undefined} */
  let latest;
  /** @param {Playback} playback */
  function open(playback) {
    playback.position = latest?.position ?? (playback.live ? playback.last : 0);
    playback.seat = latest?.seat ?? 0;
    playback.setPlaying(latest?.playing ?? true);
    latest = playback;
    opened(playback);
    playback.draw();
  }
  /** @type {Match} */
  let match = await get(`matches/${id}`, signal);
  const game = (await getGames(signal)).find(({ name }) => name === match.game);
  const source = game?.has_viewer ? { src: `api/games/${game.name}/viewer` } : null;
  const viewer = viewerFor(match.game, source);
  if (match.live) {
    const container = h("div");
    const showing = new AbortController();
    layOut(match, container);
    const ended = await feedLive(
      match,
      viewer,
      container,
      open,
      AbortSignal.any([signal, showing.signal]),
      options,
    );
    if (!ended) {
      if (latest) latest.cutOff();
      else
        container.replaceChildren(
          emptyState("Nothing to show", "The match was cut off before it showed anything."),
        );
      layOut({ ...match, live: false, cut_off: true }, container);
      return latest;
    }
    showing.abort();
    match = ended;
  }
  const container = h("div");
  layOut(match, container);
  if (match.sealed) {
    const why = `${SEAL_REASON}, so the replay appears here once the last deadline has passed.`;
    container.replaceChildren(emptyState("This match is sealed", why));
    return undefined;
  }
  if (!match.has_frames) {
    const path = `matches/${id}/replay`;
    container.replaceChildren(
      replayFileStage(match, source, `api/${path}`, () => getFile(path, signal)),
    );
    return undefined;
  }
  const at = Math.floor(latest?.position ?? options.at ?? 0);
  const playback = await openStored(match, viewer, container, signal, { ...options, at });
  if (playback) open(playback);
  return playback;
}

/**
 * Gives the match as it ended, or nothing if the server has lost it.
 * @param {Match} match
 * @param {Viewer<unknown, unknown>} viewer
 * @param {HTMLElement} container
 * @param {(playback: Playback) => void} opened
 * @param {AbortSignal} signal
 * @param {FeedOptions} options
 */
async function feedLive(match, viewer, container, opened, signal, { onPage }) {
  /** @type {Playback | undefined} */
  let playback;
  /** @type {(from: number) => Promise<FramePage>} */
  const fetchEarlier = (from) =>
    get(`matches/${match.match}/frames?from=${from}&earlier=true`, signal);
  for (;;) {
    /** @type {FramePage | Refusal} */
    const page = await get(
      `matches/${match.match}/frames?from=${playback?.frames.length ?? 0}`,
      signal,
    ).catch(asRefusal);
    if (page instanceof Refusal || !page.live) break;
    onPage?.(page);
    if (playback) {
      playback.add(page);
    } else if (page.frames.length > 0) {
      const fetchPage = viewer.isSeekable ? fetchEarlier : undefined;
      playback = new Playback(match, viewer, page, signal, fetchPage);
      container.replaceChildren(playback.element);
      opened(playback);
    } else if (page.sealed) {
      const why = `${SEAL_REASON}, so only its result appears here when it ends.`;
      container.replaceChildren(emptyState("This match is being played under seal", why));
    } else if (!match.has_frames) {
      const why = "This game has no live picture. The result appears here the moment it ends.";
      container.replaceChildren(emptyState("This match is being played", why));
    } else if (page.hidden) {
      const why = "Seeing it would help the players, so it appears here the moment it ends.";
      container.replaceChildren(emptyState("This battle is being fought", why));
    } else {
      container.replaceChildren(
        emptyState("Nothing to show", "The game has shown nothing so far."),
      );
    }
    if (page.from + page.frames.length >= page.total) await pause(LIVE_POLL_MS, signal);
  }
  /** @type {Match | Refusal} */
  const ended = await get(`matches/${match.match}`, signal).catch(asRefusal);
  return ended instanceof Refusal ? undefined : ended;
}

/**
 * @param {Match} match
 * @param {Viewer<unknown, unknown>} viewer
 * @param {HTMLElement} container
 * @param {AbortSignal} signal
 * @param {FeedOptions} options
 */
async function openStored(match, viewer, container, signal, { at = 0, onPage }) {
  /** @type {(from: number) => Promise<FramePage>} */
  const fetchPage = (from) => get(`matches/${match.match}/frames?from=${from}`, signal);
  const page = await fetchPage(viewer.isSeekable ? pageStart(at) : 0).catch(asRefusal);
  if (page instanceof Refusal) {
    container.replaceChildren(emptyState("No replay", capitalised(page.message)));
    return undefined;
  }
  onPage?.(page);
  if (page.total === 0) {
    container.replaceChildren(
      emptyState("Nothing to show", "The match ended before the game showed anything."),
    );
    return undefined;
  }
  const playback = new Playback(match, viewer, page, signal, fetchPage);
  container.replaceChildren(playback.element);
  return playback;
}
