// Shows the public frames of the visitor's match in the game's own viewer, without a `Playback`,
// which would capture the keys.

import { getGames } from "../api.js";
import { emptyState, h } from "../dom.js";
import { viewerFor } from "../viewers.js";

/** @param {SeatContext<unknown>} context */
export function spectatorView({ seat, frames, signal }) {
  const element = h(
    "div",
    "spectator",
    emptyState("No picture yet", "The game has shown nothing so far."),
  );
  /** @type {Viewer<unknown, unknown> | undefined} */
  let viewer;
  /** @type {{stage: Stage, match: Match} | undefined} */
  let mounted;
  let shown = -1;
  /** @type {ViewerContext} */
  const viewerContext = {
    live: true,
    total: 0,
    faults: [],
    seat: seat.seat,
    chooseSeat(chosen) {
      viewerContext.seat = chosen;
      mounted?.stage.draw(shown, false);
    },
  };

  /** @param {number} [index] The latest, if there is none. */
  function draw(index = frames.list.length - 1) {
    if (!viewer || !frames.match || !frames.list[index]) return;
    Object.assign(viewerContext, {
      live: Boolean(frames.match.live),
      total: frames.list.length,
      faults: frames.faults,
    });
    if (mounted?.match !== frames.match) {
      mounted = {
        stage: viewer.mount(frames.match, frames.scene, frames.list, viewerContext),
        match: frames.match,
      };
      element.replaceChildren(mounted.stage.element);
      mounted.stage.draw(index, false);
    } else if (index !== shown) {
      mounted.stage.draw(index, index === shown + 1);
    }
    shown = index;
  }

  /** @param {GameEntry[]} games */
  function chooseViewer(games) {
    const hasOwn = games.some(({ name, has_viewer: hasViewer }) => name === seat.game && hasViewer);
    viewer = viewerFor(seat.game, hasOwn ? { src: `api/games/${seat.game}/viewer` } : null);
    draw();
  }
  getGames(signal).then(chooseViewer, () => {});
  return { element, draw };
}
