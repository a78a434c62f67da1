// The symbols for one player's part in one fixture, and their legend.

import { h } from "../dom.js";
import { pointsText } from "./formatting.js";

/**
 * For a fixture that has no result of play, by its outcome or its state.
 * @type {Record<string, {symbol: string, meaning: string}>}
 */
const SYMBOLS = {
  bye: { symbol: "bye", meaning: "had no opponent: 1 point" },
  walkover: { symbol: "w/o", meaning: "walkover, as the opponent was away or had no bot: 1 point" },
  forfeit: { symbol: "F", meaning: "forfeit: away or withdrawn" },
  "sat-out": { symbol: "out", meaning: "sat out the round, which is a forfeit" },
  "set-aside": { symbol: "?", meaning: "set aside, as the referee failed after a reply" },
  playing: { symbol: "●", meaning: "being played" },
  pending: { symbol: "·", meaning: "not played" },
};

const BY_ORGANISER = "decided by the organiser, as the referee failed";

/** @param {Fixture} fixture @param {number} seat */
const outcomeOrState = ({ outcomes, state }, seat) => outcomes[seat] ?? state;

/** @param {Fixture} fixture @param {string} name */
function mark(fixture, name) {
  const seat = fixture.players.indexOf(name);
  const kind = outcomeOrState(fixture, seat);
  const points = fixture.points[seat];
  if (!Object.hasOwn(SYMBOLS, kind)) {
    const result = `${name}: ${kind}, ${pointsText(points)}, in match ${fixture.match}`;
    const title = fixture.by_organiser ? `${result}, ${BY_ORGANISER}` : result;
    const attributes = {
      class: `mark ${kind}`,
      href: `#/match/${fixture.match}`,
      title,
      "aria-label": title,
    };
    return h("a", attributes, pointsText(points), fixture.by_organiser && "*");
  }
  const { symbol, meaning } = SYMBOLS[kind];
  return h(
    "span",
    { class: `mark ${kind}`, title: meaning },
    symbol,
    points < 0 && ` ${pointsText(points)}`,
  );
}

/** @param {Fixture[]} games @param {string} name */
export function marks(games, name) {
  const own = games.filter(({ players }) => players.includes(name));
  return h(
    "span",
    "marks",
    own.map((game) => mark(game, name)),
  );
}

/**
 * Explains the symbols that these fixtures have.
 * @param {Fixture[]} fixtures
 */
export function legend(fixtures) {
  const kinds = new Set(
    fixtures.flatMap((fixture) => fixture.players.map((_, seat) => outcomeOrState(fixture, seat))),
  );
  const symbols = Object.entries(SYMBOLS).filter(([kind]) => kinds.has(kind));
  const results = ["win", "draw", "loss"].filter((result) => kinds.has(result));
  return h(
    "p",
    "legend muted",
    results.length > 0 &&
      h(
        "span",
        {},
        "A number is the points from a match, and opens it:",
        results.map((result) => h("span", `mark ${result}`, result)),
      ),
    fixtures.some((fixture) => fixture.by_organiser) &&
      h("span", {}, h("span", "mark", "*"), BY_ORGANISER),
    symbols.map(([kind, { symbol, meaning }]) =>
      h("span", {}, h("span", `mark ${kind}`, symbol), meaning),
    ),
  );
}
