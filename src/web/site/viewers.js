import { genericViewer } from "./games/generic.js";
import { mafia } from "./games/mafia.js";
import { pentago } from "./games/pentago.js";
import { tankode } from "./games/tankode.js";

/** @type {Record<string, Viewer<unknown, unknown>>} */
const viewers = { pentago, tankode, mafia };

/** @param {string} game */
export const hasOwnViewer = (game) => Object.hasOwn(viewers, game);

/**
 * @param {string} game
 * @param {ViewerPage | null} source The game's viewer.html, if it has one.
 * @returns {Viewer<unknown, unknown>}
 */
export const viewerFor = (game, source) =>
  hasOwnViewer(game) ? viewers[game] : genericViewer(source);

/**
 * All that a sealed match tells of its end.
 * @param {MatchEnding} match
 */
function bareResult({ players = [], results = [] }) {
  if (results.includes("aborted")) return "the cause is sealed";
  const winners = players.filter((_, seat) => results[seat] === "win");
  if (winners.length > 0) return `${winners.join(", ")} won`;
  const drawers = players.filter((_, seat) => results[seat] === "draw");
  return drawers.length > 0 ? `${drawers.join(", ")} drew` : "nobody won";
}

/**
 * How a match ended, in words that fit its picture.
 * @param {MatchEnding} match
 */
export function resultText(match) {
  if (match.sealed) return bareResult(match);
  const viewer = hasOwnViewer(match.game) ? viewers[match.game] : undefined;
  return viewer?.resultText?.(match) ?? match.text;
}
