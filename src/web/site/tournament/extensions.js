// What a hosted tournament's deadline and its extensions mean for a visitor.

import { badge } from "../dom.js";

export const SEAL_REASON = "An entrant with an extension is still to play the same deals";

/**
 * Whether the entrant's matches wait for a deadline of its own. The API tells that only once the
 * tournament has started: nobody else is then still merely entered.
 * @param {Tournament} tournament
 * @param {string} name
 */
export const hasExtension = ({ state, presence }, name) =>
  (state === "running" || state === "paused") && presence[name] === "entered";

/** @param {Tournament} tournament */
export const extensionCount = ({ state, totals }) =>
  state === "running" || state === "paused" ? totals.entered : 0;

/** @param {TournamentSummary} tournament */
export const isPastDeadline = ({ deadline_ms: deadline }) =>
  deadline !== null && deadline < Date.now();

export const freshDealsBadge = () => badge("fresh-deals", "fresh deals");
