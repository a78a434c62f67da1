import { genericViewer } from "./games/generic.js";
import { mafia } from "./games/mafia.js";
import { pentago } from "./games/pentago.js";
import { tankode } from "./games/tankode.js";

/** @type {Record<string, Viewer<unknown, unknown>>} */
const viewers = { pentago, tankode, mafia };

/**
 * @param {string} game
 * @param {ViewerPage | null} source The game's viewer.html, if it has one.
 * @returns {Viewer<unknown, unknown>}
 */
export const viewerFor = (game, source) =>
  Object.hasOwn(viewers, game) ? viewers[game] : genericViewer(source);

/**
 * How a match ended, in words that fit its picture.
 * @param {Match} match
 */
export function resultText(match) {
  const viewer = Object.hasOwn(viewers, match.game) ? viewers[match.game] : undefined;
  return viewer?.resultText?.(match) ?? match.text;
}
