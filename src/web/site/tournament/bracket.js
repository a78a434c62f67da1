// A knockout's bracket.

import { badge, h } from "../dom.js";
import { playerLink } from "../parts.js";
import { pointsText, roundName } from "./formatting.js";

/** @typedef {(tie: BracketTie, side: number) => import("../dom.js").Child} MarksOf */

/**
 * The table that a tie leads to in a later round. Each round halves the number of tables.
 * @param {BracketTie} tie
 * @param {number} round
 */
export const tableInRound = (tie, round) => Math.floor(tie.table / 2 ** (round - tie.round));

/** @param {BracketTie} tie @param {MarksOf} marksOf */
function tieCard(tie, marksOf) {
  const { players, points, withdrawn, bye, decided, winner } = tie;
  if (players.every((name) => name === null))
    return h("div", "tie card open muted", decided ? "Nobody" : "To be decided");
  /** @param {string | null} name @param {number} side */
  function line(name, side) {
    if (name === null) return h("div", "muted", bye ? "Bye" : "To be decided");
    const label = h("span", {}, playerLink(name), withdrawn[side] && [" ", badge("withdrawn")]);
    const hasTotal = !bye && (decided || points.some(Boolean));
    const total = hasTotal && h("b", { class: "total", title: "Total" }, pointsText(points[side]));
    const kind = name === winner ? "spread through" : "spread";
    return h("div", kind, label, !bye && marksOf(tie, side), total);
  }
  return h(
    "div",
    "tie card",
    players.map(line),
    winner !== null &&
      !bye &&
      points[0] === points[1] &&
      h("small", "muted", "Level, so the higher seed wins"),
    decided && winner === null && h("small", "muted", "Nobody goes through"),
  );
}

/**
 * The part of the bracket that leads to one tie.
 * @param {Tournament} tournament
 * @param {{round: number, table: number}} top
 * @param {number} firstRound
 * @param {MarksOf} marksOf what stands between a name and its total
 */
export function bracket(tournament, top, firstRound, marksOf = () => null) {
  const ties = tournament.bracket.filter(
    (tie) =>
      tie.round >= firstRound &&
      tie.round <= top.round &&
      tableInRound(tie, top.round) === top.table,
  );
  const columns = [...Map.groupBy(ties, ({ round }) => round)].map(([round, places]) =>
    h(
      "div",
      "round",
      h("p", "eyebrow", roundName(tournament, round)),
      places.map((tie) => h("div", "place", tieCard(tie, marksOf))),
    ),
  );
  return h("div", { class: "bracket scroll", tabindex: 0 }, columns);
}
