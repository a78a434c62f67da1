// Talks to the server.

import { empty } from "./dom.js";
import { Theatre } from "./theatre.js";

const LIVE_POLL_MS = 500;

/**
 * @template T
 * @param {string} path
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
export async function get(path, signal) {
  const response = await fetch(`api/${path}`, { signal });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** @param {number} ms @param {AbortSignal} signal */
export async function pause(ms, signal) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}

/** With up to a few pages of its fixtures, which is all that a page can show. @param {string} name @param {AbortSignal} signal */
export async function getTournament(name, signal) {
  /** @type {Tournament} */
  const tournament = await get(`tournaments/${name}`, signal);
  while (tournament.next !== null && tournament.next < 5000) {
    /** @type {Tournament} */
    const more = await get(`tournaments/${name}?from=${tournament.next}`, signal);
    tournament.fixtures.push(...more.fixtures);
    tournament.next = more.next;
  }
  return tournament;
}

/**
 * Puts a match's theatre in `place`, and feeds it until the match is over and all its frames are in.
 * @param {Match} match
 * @param {HTMLElement} place
 * @param {(theatre: Theatre) => void} opened
 * @param {AbortSignal} signal
 */
export async function screen(match, place, opened, signal) {
  /** @type {Theatre | undefined} */
  let theatre;
  for (;;) {
    /** @type {FramePage} */
    const page = await get(`matches/${match.match}/frames?from=${theatre?.frames.length ?? 0}`, signal);
    if (match.live && !page.live) return;
    if (theatre) {
      theatre.add(page);
    } else if (page.frames.length > 0) {
      theatre = new Theatre(match, page, signal);
      place.replaceChildren(theatre.element);
      opened(theatre);
    } else if (page.hidden) {
      place.replaceChildren(
        empty(
          "This battle is being fought",
          "Seeing it would help the players, so it appears here the moment it ends.",
        ),
      );
    } else {
      place.replaceChildren(empty("Nothing to show", "No move has been made."));
    }
    if (page.live) await pause(LIVE_POLL_MS, signal);
    else if (page.from + page.frames.length >= page.total) return;
  }
}
