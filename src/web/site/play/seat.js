// The visitor's seat in a match, as the server's lines change it.

import { controlsFor } from "./controls.js";

/** @param {Record<string, string>} fields of `@start` @returns {SeatState} */
export const newSeat = ({ match, game, seat, players }) => ({
  match: Number(match),
  game,
  seat: Number(seat),
  players: players.split(","),
  knowledge: controlsFor(game).begin(),
  isAsked: false,
  hasSent: false,
  dueAt: 0,
  choices: [],
  objection: "",
  awaited: null,
  out: null,
  isLost: false,
  ending: null,
});

/**
 * The other players, without house bots.
 * @param {SeatState} seat
 */
export const companyOf = ({ players, seat }) =>
  players.filter((name, number) => number !== seat && !name.startsWith("house-"));

/** @param {SeatState} seat @param {ServerLine} line */
export function handleSeatLine(seat, line) {
  const { word, fields, text } = line;
  const controls = controlsFor(seat.game);
  if (word === "view") {
    controls.see?.(seat.knowledge, JSON.parse(text));
  } else if (word === "choice") {
    if (seat.hasSent) Object.assign(seat, { choices: [], hasSent: false });
    seat.choices.push(text);
  } else if (word === "asked") {
    if (seat.hasSent) seat.choices = [];
    const dueAt = Date.now() + Number(fields.ms);
    Object.assign(seat, { isAsked: true, hasSent: false, dueAt, objection: "", awaited: null });
  } else if (word === "refused") {
    Object.assign(seat, { isAsked: true, hasSent: false, objection: text, awaited: null });
  } else if (word === "answered") {
    Object.assign(seat, { isAsked: false, hasSent: true });
  } else if (word === "end") {
    Object.assign(seat, {
      isAsked: false,
      ending: { result: fields.result, reason: fields.reason, text },
    });
  } else if (word === "out") {
    Object.assign(seat, { isAsked: false, out: fields.reason });
  } else if (word === "info" && fields.waiting) {
    seat.awaited = fields.players?.split(",") ?? [];
  } else if (word === "info" || word === "") {
    controls.read?.(seat.knowledge, line);
  }
}
