import { h, svg } from "../dom.js";
import { credit, diagram, exchange, illustrated, paragraphs } from "./parts.js";

const TOWNSFOLK = "#7c86b8";
const MAFIA = "#e5485f";
const ROLE_COLOURS = [MAFIA, TOWNSFOLK, "#6c8cff", MAFIA, "#34c48b", TOWNSFOLK];

/** By number. */
const MESSAGES = [
  "No",
  "Yes",
  "I am the cop",
  "I am the doctor",
  "I am a normal villager",
  "I trust this player: …",
  "I think this player is suspicious: …",
  "I think this player is the cop: …",
  "I think this player is the doctor: …",
  "I think this player is a normal villager: …",
  "I think this player is mafia: …",
  "Do you think this player is mafia? …",
  "I tried to save this player: …",
  "I successfully saved this player: …",
  "I investigated this player and found that they were mafia-aligned: …",
  "I investigated this player and found that they were village-aligned: …",
  "Will you please use your power on this player tonight? …",
];

/** The six stand in a ring. @param {number} seat */
const placeOf = (seat) => [Math.sin, Math.cos].map((axis) => 68 + 45 * axis((seat * Math.PI) / 3));

/** @param {string} fill @param {number} seat */
function person(fill, seat) {
  const [x, y] = placeOf(seat);
  return svg(
    "g",
    { transform: `translate(${x} ${y})`, fill },
    svg("circle", { cy: -6, r: 6.5 }),
    svg("path", { d: "M-11 13a11 11 0 0 1 22 0z" }),
  );
}

/** @param {number} from @param {number} to @param {string} stroke */
function pointing(from, to, stroke) {
  const [[x, y], [toX, toY]] = [placeOf(from), placeOf(to)];
  const length = Math.hypot(toX - x, toY - y) - 17;
  const angle = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  return svg("path", {
    d: `M16 0H${length}m-5-4l5 4-5 4`,
    transform: `translate(${x} ${y}) rotate(${angle})`,
    fill: "none",
    stroke,
    "stroke-width": 2.2,
    "stroke-linecap": "round",
  });
}

/** @param {string} label @param {string} sky @param {string[]} colours @param {SVGElement[]} more */
const town = (label, sky, colours, ...more) =>
  diagram(label, "0 0 136 136", [
    svg("rect", { width: 136, height: 136, rx: 11, fill: sky }),
    ...colours.map(person),
    ...more,
  ]);

const night = () =>
  town(
    "Two mafiosi choose a victim",
    "#17153f",
    ROLE_COLOURS,
    svg("path", { d: "M20 8a10 10 0 1 0 9 14a8 8 0 0 1-9-14z", fill: "#e7eaf6" }),
    pointing(0, 5, MAFIA),
    pointing(3, 5, MAFIA),
  );

/** @type {import("./parts.js").RulesPage} */
export const mafiaRules = {
  emblem: night,
  rules: () => [
    illustrated([
      [
        town("Two of six players are mafia", "#e9e6f7", ROLE_COLOURS),
        "Secret roles.",
        "A third are mafia, and know each other. One of the rest is the cop, and one the doctor.",
      ],
      [
        town(
          "Three players vote against a fourth",
          "#cfe7ff",
          Array(6).fill(TOWNSFOLK),
          svg("circle", { cx: 19, cy: 18, r: 9, fill: "#fbbf24" }),
          ...[0, 1, 5].map((voter) => pointing(voter, 3, "#463cd6")),
        ),
        "By day",
        "everyone talks and votes. Whoever has most votes is lynched, and their role is shown.",
      ],
      [
        night(),
        "By night",
        "the mafia picks a victim, the cop learns one player's side, and the doctor protects one.",
      ],
    ]),
    ...paragraphs(
      "The village wins when the mafia is gone, and the mafia when it is half of the living. The dead win with their side.",
      "Nobody votes on the first day. Not voting counts as a vote for no one, and a tie is broken by lot. Talk is a choice of fixed messages, so that bots can follow it.",
    ),
  ],
  forBots: () => [
    exchange([
      ["reads", "ann\nann\nbob\n…", "Once: its name, and then all names. It does not answer."],
      ["reads", "Dawn of day 1.\n…", "Each later block wakes it. A blank line ends a block."],
      ["writes", "vote bob", "One line for each: by day a vote, a message or a blank line."],
      ["writes", "say 6 bob", "A message by its number, and whom it is about."],
      ["writes", "bob", "By night, a name."],
    ]),
    h("p", {}, "Flush after each line. One more name after a message addresses it to that player."),
    h(
      "ol",
      { class: "messages", start: 0 },
      MESSAGES.map((text) => h("li", {}, text)),
    ),
    credit(
      "Mafia-Engine",
      "undergroundmonorail",
      "https://github.com/undergroundmonorail/Mafia-Engine",
    ),
  ],
};
