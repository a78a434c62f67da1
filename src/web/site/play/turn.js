// Whose turn it is, and how long the visitor has.

import { capitalised, h } from "../dom.js";

const URGENT_MS = 60_000;

/** Whether a reply is due, and none is on its way. @param {SeatState} seat */
export const mayAnswer = ({ isAsked, hasSent, isLost }) => isAsked && !hasSent && !isLost;

/** @param {SeatState} seat */
export function turnClock({ dueAt }) {
  const ms = Math.max(0, dueAt - Date.now());
  const seconds = Math.floor(ms / 1000);
  const attributes = {
    class: ms < URGENT_MS ? "turn-clock urgent" : "turn-clock",
    role: "timer",
    title: "If this runs out, you lose on time",
  };
  return h("b", attributes, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
}

/** @param {string} text */
export const statusPrompt = (text) => h("div", "prompt", h("p", { role: "status" }, text));

/** @param {SeatState} seat */
export const waitingPrompt = ({ awaited }) =>
  statusPrompt(`Waiting for ${awaited?.join(", ") || "the others"}.`);

/** @param {SeatState} seat @param {string} text what the visitor is to do */
export function ownTurnPrompt(seat, text) {
  const objection = seat.objection && `${capitalised(seat.objection.replace(/\.$/, ""))}. `;
  return h("div", "prompt own-turn", h("p", { role: "status" }, objection, text), turnClock(seat));
}
