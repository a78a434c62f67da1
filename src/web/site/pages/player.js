import { get } from "../api.js";
import { badge, capitalised, empty, h, svg } from "../dom.js";
import { heading, playerLink, record, section, table } from "../parts.js";
import { ratingText } from "./ladder.js";
import { pagedMatches } from "./matches.js";

const [WIDTH, HEIGHT, MARGIN] = [640, 240, 52];

/** The rating after each match, in a band of its uncertainty. @param {Profile["history"]} history */
function plot(history) {
  const points =
    history.length > 1
      ? history
      : history.flatMap(([played, ...rest]) => [
          [0, ...rest],
          [played, ...rest],
        ]);
  const [first, last] = [points[0][0], points[points.length - 1][0]];
  const low = 100 * Math.floor(Math.min(...points.map(([, rating, doubt]) => rating - doubt)) / 100);
  const high = 100 * Math.ceil(Math.max(...points.map(([, rating, doubt]) => rating + doubt)) / 100);
  /** @param {number} rating */
  const y = (rating) => 14 + ((HEIGHT - 44) * (high - rating)) / (high - low);
  /** @param {number} side */
  const edge = (side) =>
    points.map(
      ([played, rating, doubt]) =>
        `${MARGIN + ((WIDTH - MARGIN) * (played - first)) / (last - first)},${y(rating + side * doubt)}`,
    );
  const levels = [0, 1, 2, 3, 4].map((step) => low + (step * (high - low)) / 4);
  return svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Rating history" },
    levels.flatMap((level) => [
      svg("line", { x1: MARGIN, x2: WIDTH, y1: y(level), y2: y(level) }),
      svg("text", { x: 0, y: y(level) + 4 }, level),
    ]),
    svg("polygon", { points: [...edge(1), ...edge(-1).reverse()].join(" ") }),
    svg("polyline", { points: edge(0).join(" ") }),
    svg("text", { x: WIDTH, y: HEIGHT - 4, "text-anchor": "end" }, `${last} rated ${last === 1 ? "match" : "matches"}`),
  );
}

/** @param {Profile} profile */
function gameSection({ game, rating, history, opponents, faults }) {
  const faultBadges = Object.entries(faults).map(([fault, count]) => badge("loss", `${count} × ${fault}`));
  const summary = h("div", "spread", rating ? [h("span", "big", ratingText(rating)), record(rating)] : "Not rated yet");
  const figures = h(
    "div",
    "card padded stack",
    summary,
    history.length > 0 && plot(history),
    h("p", "badges muted", faultBadges.length > 0 ? ["Faults:", ...faultBadges] : "No faults"),
  );
  const meetings =
    opponents.length > 0 &&
    table(
      ["Against", "Results"],
      opponents.map((opponent) => [playerLink(opponent.name), record(opponent)]),
      "",
    );
  return section(capitalised(game), h("div", "columns", figures, meetings));
}

/** @type {Page} */
export async function player(main, name, signal) {
  /** @type {{name: string, games: Profile[]}} */
  const profile = await get(`players/${name}`, signal);
  const games =
    profile.games.length > 0
      ? profile.games.map(gameSection)
      : [empty("Not rated yet", "Ratings come from the public queue.")];
  const matches = section("Matches", await pagedMatches(`player=${name}`, signal));
  main.replaceChildren(heading("Player", profile.name), ...games, matches);
}
