import { svg } from "../dom.js";
import { credit, diagram, exchange, illustrated, paragraphs } from "./parts.js";

const CELL = 20;
const GAP = 4;

/** @param {number} line a column or a row */
const centre = (line) => 6 + CELL * (line + 0.5) + (line >= 3 ? GAP : 0);

/**
 * @param {string} label
 * @param {string} rows A capital letter is a stone to look at.
 * @param {SVGElement[]} more
 */
function board(label, rows, ...more) {
  const quadrants = [0, 1, 2, 3].map((number) => {
    const [x, y] = [number % 2, number >> 1].map((half) => 6 + half * (3 * CELL + GAP));
    return svg("rect", { x, y, width: 3 * CELL, height: 3 * CELL, rx: 7, fill: "#4e46d8" });
  });
  const cells = [...rows.replaceAll(" ", "")].map((symbol, cell) => {
    const place = { cx: centre(cell % 6), cy: centre(Math.floor(cell / 6)) };
    if (symbol === "-") return svg("circle", { ...place, r: 3.5, fill: "#00000038" });
    const fill = symbol.toLowerCase() === "o" ? "#fff" : "#14151f";
    const stroke = symbol === symbol.toUpperCase() ? "#fbbf24" : "none";
    return svg("circle", { ...place, r: 7.3, fill, stroke, "stroke-width": 2.2 });
  });
  const base = svg("rect", { width: 136, height: 136, rx: 11, fill: "#1b1b45" });
  return diagram(label, "0 0 136 136", [base, ...quadrants, ...cells, ...more]);
}

const turnArrow = () =>
  svg("path", {
    d: "M88 40a13 13 0 1 1 15 9l4-5m-4 5l6 3",
    fill: "none",
    stroke: "#fbbf24",
    "stroke-width": 3,
    "stroke-linecap": "round",
  });

const five = () =>
  board("Five white stones in the top row", "-OOOOO -x---- --x--- -x---- ----x- ------");

/** @type {import("./parts.js").RulesPage} */
export const pentagoRules = {
  emblem: five,
  rules: () => [
    illustrated([
      [
        board("A white stone is placed", "-ooo-- -x-o-- --xO-- -x---- ----x- ------"),
        "Place a stone",
        "on any empty cell. White begins.",
      ],
      [
        board(
          "The top right quadrant turns",
          "-ooo-- -x-o-- --xo-- -x---- ----x- ------",
          turnArrow(),
        ),
        "Turn a quadrant,",
        "any of the four, by a quarter turn either way.",
      ],
      [five(), "Five in a row win:", "across, down or diagonally."],
    ]),
    ...paragraphs(
      "If the stone that you place completes five, you win before any quadrant turns. A line counts for the owner of its stones, whoever turned it into place.",
      "If both players have five after a turn, or neither has when the board is full, it is a draw.",
    ),
  ],
  forBots: () => [
    exchange([
      ["reads", "6\n6\n0", "Once: the width, the height and its seat. Seat 0 has the stones o."],
      ["reads", "3\n59980", "For each move: the turn, and the ms left in its bank."],
      ["reads", "------\n-o----\n------\n------\n----x-\n------", "The rows, from the top."],
      ["writes", "4 1 1 0", "Column and row from 0 to 5, quadrant and direction."],
    ]),
    ...paragraphs(
      "The quadrants are 0 and 1 at the top, and 2 and 3 below. Direction 0 is counterclockwise, and 1 clockwise. Flush after each line. An illegal move loses.",
    ),
    credit(
      "Pentago AI Battle Server",
      "OUDON",
      "https://github.com/OUDON/pentago-ai-battle-server",
    ),
  ],
};
