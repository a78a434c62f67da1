// Feeds a theatre from the server.

import { get, pause } from "./api.js";
import { empty, h } from "./dom.js";
import { Theatre } from "./theatre.js";

const LIVE_POLL_MS = 500;

/**
 * Shows a match until it is over and all its frames are in. A live one is opened again at its end, with its secrets.
 * @param {string | number} id
 * @param {(match: Match, place: HTMLElement) => void} frame puts the theatre's place on the page
 * @param {(theatre: Theatre) => void} opened
 * @param {AbortSignal} signal
 */
export async function screen(id, frame, opened, signal) {
  /** @type {Theatre | undefined} */
  let latest;
  /** @param {Theatre} theatre */
  function open(theatre) {
    theatre.position = latest?.position ?? (theatre.live ? theatre.last : 0);
    theatre.setPlaying(latest?.playing ?? true);
    opened((latest = theatre));
    theatre.draw();
  }
  for (;;) {
    /** @type {Match} */
    const match = await get(`matches/${id}`, signal);
    const [place, showing] = [h("div"), new AbortController()];
    frame(match, place);
    await feed(match, place, open, AbortSignal.any([signal, showing.signal]));
    if (!match.live) return latest;
    showing.abort();
  }
}

/**
 * @param {Match} match
 * @param {HTMLElement} place
 * @param {(theatre: Theatre) => void} opened
 * @param {AbortSignal} signal
 */
async function feed(match, place, opened, signal) {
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
