import { mafia } from "./games/mafia.js";
import { pentago } from "./games/pentago.js";
import { tankode } from "./games/tankode.js";

/** @type {Record<string, Viewer<unknown, unknown>>} */
export const viewers = { pentago, tankode, mafia };
