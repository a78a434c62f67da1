import { badge, h, update } from "../dom.js";

/**
 * @typedef {object} PentagoFrame
 * @property {string[]} rows
 * @property {string | null} move As the player wrote it.
 * @property {[number, number] | null} stone Where the last stone is now.
 * @property {{quadrant: number, clockwise: boolean} | null} twist
 * @property {[number, number][]} five
 * @property {number[]} banks
 * @property {number | null} mover
 */

/** @param {number} ms */
function clockText(ms) {
  const minutes = Math.floor(ms / 60000);
  const hundredths = Math.floor((ms % 60000) / 10);
  const seconds = (hundredths / 100).toFixed(2);
  return `${minutes}:${seconds.padStart(5, "0")}`;
}

/** The stones of `o` and of `x`. */
const STONE_COLOURS = ["white", "black"];

/** The top left cell of each quadrant. Cells are numbered row by row, from 0 to 35. */
export const QUADRANT_CORNERS = [0, 3, 18, 21];
/** The nine cells of a quadrant, as offsets from its top left cell. */
export const QUADRANT_OFFSETS = [0, 1, 2, 6, 7, 8, 12, 13, 14];

/**
 * The class of a move in the list of moves.
 * @param {number} turn
 * @param {number} shownTurn
 */
function moveClass(turn, shownTurn) {
  if (turn === shownTurn) return "current";
  return turn > shownTurn ? "later" : "";
}

/** @type {Viewer<unknown, PentagoFrame>} */
export const pentago = {
  rate: 1,
  frameName: "move",
  resultText: ({ reason, text }) =>
    reason === "five-in-a-row"
      ? text?.replace(/\(([ox])\)/, (_, symbol) => `(${STONE_COLOURS["ox".indexOf(symbol)]})`)
      : text,
  mount(match, _scene, frames) {
    const cells = Array.from({ length: 36 }, () => h("i"));
    const quadrants = QUADRANT_CORNERS.map((corner) =>
      h(
        "div",
        "quadrant",
        QUADRANT_OFFSETS.map((offset) => cells[corner + offset]),
      ),
    );
    const players = h("div", "stack sides");
    const moves = h("ol", "moves card");
    let current = -1;
    const board = h(
      "div",
      { class: "pentago-board", role: "img", "aria-label": "The board" },
      quadrants,
    );

    /** @param {number} index @param {boolean} stepped */
    function draw(index, stepped) {
      const { rows, stone, twist, five, banks, mover } = frames[index];
      if (index !== current)
        for (const animation of board.getAnimations({ subtree: true })) animation.cancel();
      current = index;
      const symbols = rows.join("");
      for (const [place, cell] of cells.entries()) {
        cell.className = symbols[place] === "-" ? "" : `stone ${symbols[place]}`;
      }
      for (const [x, y] of five) cells[6 * y + x].classList.add("five");
      const placed = stone && cells[6 * stone[1] + stone[0]];
      placed?.classList.add("latest");
      board.ariaLabel = rows.join(" ");
      if (stepped && !matchMedia("(prefers-reduced-motion)").matches) {
        placed?.animate({ scale: [0, 1.15, 1] }, 220);
        const turn = {
          rotate: [twist?.clockwise ? "-90deg" : "90deg", "0deg"],
          scale: [1, 0.74, 1],
        };
        if (twist)
          quadrants[twist.quadrant].animate(turn, {
            delay: 300,
            duration: 480,
            fill: "backwards",
            easing: "ease-in-out",
          });
      }
      /** @param {string} name @param {number} seat */
      const player = (name, seat) =>
        h(
          "div",
          `seat card ${mover === seat ? "active" : ""}`,
          h("i", `stone ${"ox"[seat]}`),
          h(
            "b",
            {},
            name,
            h("small", "muted side", `${STONE_COLOURS[seat]}, written ${"ox"[seat]}`),
          ),
          mover === null && match.results && badge(match.results[seat]),
          h("span", "clock", clockText(banks[seat])),
        );
      update(players, match.players.map(player));
      update(
        moves,
        frames.map(({ move }, turn) => move && h("li", moveClass(turn, index), move)),
      );
      if (mover === null) return "The end";
      return index === 0 ? "Start" : `Move ${index}`;
    }
    return { element: h("div", "stage", board, h("aside", "stack", players, moves)), draw };
  },
};
