// What became of a tournament's fixture, after its match was aborted.

import { h } from "../dom.js";

/** @param {Fixture} fixture that the organiser has decided */
function rulingText({ players, outcomes }) {
  const losers = players.filter((_, seat) => outcomes[seat] === "loss");
  return losers.length > 0
    ? `The organiser has decided this match against ${losers.join(", ")}.`
    : "The organiser has decided this match as a draw.";
}

/**
 * The player whose fixtures to ask for, since a house bot may be in none.
 * @param {Match} match
 */
export const entrantOf = ({ players }) =>
  players.find((player) => !player.startsWith("house-")) ?? players[0];

/**
 * @param {Match} match
 * @param {Tournament} tournament with the fixtures of `entrantOf(match)`
 */
export function decisionNotice(match, { state, fixtures }) {
  const decided = fixtures.find((one) => one.by_organiser && one.match === match.match);
  if (decided) return h("p", "notice decision", rulingText(decided));
  // A fixture that is set aside does not name its match.
  const isWaiting = fixtures.some(
    (one) => one.state === "set-aside" && one.players.every((name) => match.players.includes(name)),
  );
  if (!isWaiting || match.void || state === "cancelled") return null;
  const text = "A match of these players is set aside for the organiser to decide.";
  return h("p", "notice decision", text);
}
