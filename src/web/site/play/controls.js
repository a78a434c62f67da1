// Which controls a game is played with.

import { consoleControls } from "./console.js";
import { mafiaControls } from "./mafia.js";
import { pentagoControls } from "./pentago.js";
import { tankodeControls } from "./tankode.js";

/** @type {Record<string, Controls<unknown>>} */
const controls = { pentago: pentagoControls, mafia: mafiaControls, tankode: tankodeControls };

/** @param {string} game @returns {Controls<unknown>} */
export const controlsFor = (game) =>
  Object.hasOwn(controls, game) ? controls[game] : consoleControls;
