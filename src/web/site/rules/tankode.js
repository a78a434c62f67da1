import { svg } from "../dom.js";
import { credit, diagram, exchange, illustrated, paragraphs } from "./parts.js";

const BLUE = ["#42a5f5", "#0d47a1", "#bbdefb"];
const RED = ["#e53935", "#7f1d1d", "#ffcdd2"];

/**
 * The angles are in degrees, clockwise from the top.
 * @param {[x: number, y: number]} place
 * @param {string[]} colours
 * @param {number} heading
 * @param {number} aim
 */
const tank = ([x, y], [body, track, turret], heading, aim) =>
  svg(
    "g",
    { transform: `translate(${x} ${y})` },
    svg(
      "g",
      { transform: `rotate(${heading})` },
      svg("path", { d: "M-13-12h6v24h-6zM7-12h6v24h-6z", fill: track }),
      svg("rect", { x: -9, y: -11, width: 18, height: 22, rx: 2, fill: body }),
    ),
    svg(
      "g",
      { transform: `rotate(${aim})`, fill: turret },
      svg("rect", { x: -1.7, y: -20, width: 3.4, height: 20, rx: 1 }),
      svg("circle", { r: 6.5 }),
    ),
  );

/** @param {string} path @param {string} stroke */
const dashes = (path, stroke) =>
  svg("path", { d: path, stroke, fill: "none", "stroke-width": 2, "stroke-dasharray": "4 3" });

/** @param {string} label @param {SVGElement[]} shapes */
const arena = (label, ...shapes) =>
  diagram(label, "0 0 136 136", [
    svg("rect", { width: 136, height: 136, rx: 11, fill: "#090b15" }),
    svg("path", { d: "M22 20h30v26H22z", fill: "#39426b", stroke: "#6d79b8" }),
    ...shapes,
  ]);

const duel = () =>
  arena(
    "A shot hits the red tank",
    svg("circle", { cx: 104, cy: 38, r: 22, fill: "#ffaa3c66" }),
    ...[0, 1].map((step) =>
      svg("circle", { cx: 62 + 18 * step, cy: 78 - 17 * step, r: 3.5, fill: "#80d8ff" }),
    ),
    tank([36, 102], BLUE, 90, 47),
    tank([104, 38], RED, 200, 170),
  );

/** @type {import("./parts.js").RulesPage} */
export const tankodeRules = {
  emblem: duel,
  rules: () => [
    illustrated([
      [
        arena(
          "A tank drives one way and aims another",
          dashes("M20 116Q70 116 76 84", "#6d79b8"),
          tank([78, 70], BLUE, 10, 100),
        ),
        "Drive and aim.",
        "The body, the gun and the radar each turn on their own. Crashes hurt.",
      ],
      [
        arena(
          "The radar's ray finds an enemy",
          dashes("M36 102L94 47", "#42a5f5"),
          tank([36, 102], BLUE, 90, 90),
          tank([104, 38], RED, 200, 170),
        ),
        "Search.",
        "A bot sees only along its radar's ray: how far it is to an enemy or a wall.",
      ],
      [duel(), "Fire.", "Twelve full shots destroy a tank, and the last one standing wins."],
    ]),
    ...paragraphs(
      "A battle has 120 ticks to the second. A gun gains charge each tick, and a shot with more of it hurts more, and flies slower.",
      "If the battle reaches its limit, or nobody has been hurt for too long, the tank with most life wins.",
    ),
  ],
  forBots: () => [
    exchange([
      ["writes", "duck red red red red white grey", "Once, and first: a label and six colours."],
      [
        "reads",
        "1/1 0/1 - 151/27",
        "Each tick: life, speed, and the distance to an enemy and a wall.",
      ],
      [
        "writes",
        "1 0 0 1/2 1",
        "Acceleration, the turns of body, gun and radar, and the charge to fire.",
      ],
    ]),
    ...paragraphs(
      "Each number of an order goes from −1 to 1, and a positive turn is counterclockwise. A dash means that the ray touches no such thing. Flush after each line. A line that cannot be read destroys the tank.",
    ),
    credit("Tankode", "Rudy Matela", "https://github.com/rudymatela/tankode"),
  ],
};
