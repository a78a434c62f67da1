// Pentago by clicking. The seat's view says when it is to move, and the public frames show each
// move as it was made.

import { badge, h, update } from "../dom.js";
import { QUADRANT_CORNERS, QUADRANT_OFFSETS } from "../games/pentago.js";
import { button, onSingleClick } from "../widgets.js";
import { mayAnswer, ownTurnPrompt, statusPrompt } from "./turn.js";

/** @typedef {import("../games/pentago.js").PentagoFrame} PentagoFrame */
/**
 * @typedef {object} Turn
 * @property {string[]} rows The board of the latest prompt.
 * @property {number | null} placed The cell of a stone that no frame shows yet.
 */

const SIZE = 6;
const QUADRANTS = ["top left", "top right", "bottom left", "bottom right"];
const COLOURS = { o: "white", x: "black", "-": "empty" };
const DROP_MS = 260;
const TWIST_MS = 480;
/** Two for each quadrant. */
const TWIST_BUTTONS = 8;
/** @type {Record<string, {across: number, down: number}>} */
const ARROWS = {
  ArrowLeft: { across: -1, down: 0 },
  ArrowRight: { across: 1, down: 0 },
  ArrowUp: { across: 0, down: -1 },
  ArrowDown: { across: 0, down: 1 },
};

/** @param {number} cell */
const coordinates = (cell) => ({ x: cell % SIZE, y: Math.floor(cell / SIZE) });

/**
 * Whether a stone on `cell` makes five in a row, which ends the game without a twist.
 * @param {string[]} rows
 * @param {number} cell
 * @param {string} own
 */
function completesFive(rows, cell, own) {
  const { x, y } = coordinates(cell);
  /** @param {number} across @param {number} down */
  function run(across, down) {
    let length = 0;
    while (rows[y + (length + 1) * down]?.[x + (length + 1) * across] === own) length++;
    return length;
  }
  /** @param {number} across @param {number} down */
  const makesFive = (across, down) => run(across, down) + 1 + run(-across, -down) >= 5;
  return makesFive(1, 0) || makesFive(0, 1) || makesFive(1, 1) || makesFive(-1, 1);
}

class Board {
  table = h("div");
  panel = h("div", "stack");
  /** The frame on the board. */
  shown = -1;
  isMoving = false;
  /** The one cell that Tab stops at. */
  cursor = 14;

  /** @param {SeatContext<Turn>} context */
  constructor(context) {
    this.context = context;
    this.turn = context.seat.knowledge;
    this.own = "ox"[context.seat.seat];
    this.frames = /** @type {PentagoFrame[]} */ (context.frames.list);
    this.element = h(
      "div",
      "play-pentago",
      this.table,
      h("aside", "stack", this.panel, context.talk),
    );
    this.table.className = `turntable plays-${this.own}`;
    this.table.onkeydown = (event) => this.handleKey(event);
  }

  /** Whether the board on the page is that of the latest prompt. */
  get showsPrompt() {
    return this.frames[this.shown]?.rows.join() === this.turn.rows.join();
  }

  get mayMove() {
    return mayAnswer(this.context.seat) && this.showsPrompt && !this.isMoving;
  }

  /** @param {string} selector */
  focus(selector) {
    /** @type {HTMLElement | null} */ (this.element.querySelector(selector))?.focus({
      preventScroll: true,
    });
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    const { key, target } = event;
    if (key === "Escape" && this.mayMove) return this.place(null);
    if (!Object.hasOwn(ARROWS, key) || !(target instanceof HTMLElement)) return;
    event.preventDefault();
    const { across, down } = ARROWS[key];
    if (target.dataset.twist) {
      const next = (Number(target.dataset.twist) + across + down + TWIST_BUTTONS) % TWIST_BUTTONS;
      return this.focus(`[data-twist="${next}"]`);
    }
    const { x, y } = coordinates(Number(target.dataset.cell ?? this.cursor));
    const column = (x + across + SIZE) % SIZE;
    const row = (y + down + SIZE) % SIZE;
    this.cursor = column + SIZE * row;
    this.draw();
    this.focus(`[data-cell="${this.cursor}"]`);
  }

  /** @param {number | null} cell `null` takes the stone back */
  place(cell) {
    this.turn.placed = cell;
    this.cursor = cell ?? this.cursor;
    if (cell !== null && completesFive(this.turn.rows, cell, this.own)) return this.twist(0, 0);
    this.draw();
    const { x, y } = coordinates(this.cursor);
    const quadrant = Math.floor(x / 3) + 2 * Math.floor(y / 3);
    this.focus(cell === null ? `[data-cell="${this.cursor}"]` : `[data-twist="${2 * quadrant}"]`);
  }

  /** @param {number} quadrant @param {number} direction */
  twist(quadrant, direction) {
    if (this.turn.placed === null) return;
    this.focus(`[data-cell="${this.cursor}"]`);
    const { x, y } = coordinates(this.turn.placed);
    this.context.answer(`${x} ${y} ${quadrant} ${direction}`);
    this.context.frames.expect(this.shown + 2);
  }

  /** @param {PentagoFrame} frame @param {number} cell */
  cell({ rows, stone, five }, cell) {
    const { x, y } = coordinates(cell);
    const isPlaced = this.showsPrompt && !this.context.seat.ending && cell === this.turn.placed;
    const symbol = /** @type {keyof COLOURS} */ (isPlaced ? this.own : rows[y][x]);
    const isFree = this.mayMove && rows[y][x] === "-";
    /** @param {number[] | null} place */
    const isHere = (place) => place?.[0] === x && place[1] === y;
    const marks = [
      symbol !== "-" && `stone ${symbol}`,
      isHere(stone) && "latest",
      five.some(isHere) && "five",
    ];
    const element = h(
      "button",
      {
        class: isPlaced ? "cell placed" : "cell",
        "data-cell": cell,
        tabindex: cell === this.cursor ? 0 : -1,
        "aria-label": `Column ${x + 1}, row ${y + 1}: ${COLOURS[symbol]}`,
        "aria-disabled": String(!isFree),
      },
      h("i", marks.filter(Boolean).join(" ")),
    );
    element.onclick = onSingleClick(() => {
      if (isFree) this.place(isPlaced ? null : cell);
    });
    return element;
  }

  /** @param {number} number twice the quadrant, and 1 more for clockwise */
  twistButton(number) {
    const quadrant = Math.floor(number / 2);
    const direction = number % 2;
    const name = `Turn the ${QUADRANTS[quadrant]} quadrant ${direction ? "clockwise" : "counterclockwise"}`;
    const element = button(direction ? "↻" : "↺", () => this.twist(quadrant, direction), {
      kind: "twist",
      name,
    });
    element.dataset.twist = String(number);
    element.title = name;
    element.hidden = !this.mayMove || this.turn.placed === null;
    return element;
  }

  advice() {
    const { seat } = this.context;
    if (!this.context.isPlaying()) return null;
    if (!this.mayMove)
      return statusPrompt(
        this.isMoving ? "The board turns…" : `Waiting for ${seat.players[1 - seat.seat]}.`,
      );
    if (this.turn.placed !== null)
      return ownTurnPrompt(seat, "Now turn a quadrant, with one of the arrows.");
    return ownTurnPrompt(seat, "Your move: place a stone.");
  }

  /** @param {PentagoFrame} frame */
  render(frame) {
    const { seat } = this.context;
    const quadrants = QUADRANT_CORNERS.map((corner) =>
      h(
        "div",
        "quadrant",
        QUADRANT_OFFSETS.map((offset) => this.cell(frame, corner + offset)),
      ),
    );
    const twists = [...Array(TWIST_BUTTONS).keys()].map((number) => this.twistButton(number));
    const players = seat.players.map((name, number) =>
      h(
        "div",
        `seat card ${frame.mover === number && this.context.isPlaying() ? "active" : ""}`,
        h("i", `stone ${"ox"[number]}`),
        h("b", {}, name),
        number === seat.seat && badge("open", "you"),
      ),
    );
    const keys =
      "Five in a row wins. By keyboard: the arrows move, Enter chooses, and Escape takes the stone back.";
    update(this.table, h("div", "pentago-board", quadrants), twists);
    update(
      this.panel,
      this.advice(),
      players,
      this.context.isPlaying() && h("small", "muted", keys),
    );
  }

  /** @param {PentagoFrame} frame @param {boolean} isOwn The stone is on the board already. */
  animate({ twist }, isOwn) {
    const delay = isOwn ? 0 : DROP_MS;
    if (!isOwn) this.element.querySelector(".latest")?.animate({ scale: [0, 1.15, 1] }, DROP_MS);
    const turning = {
      rotate: [twist?.clockwise ? "-90deg" : "90deg", "0deg"],
      scale: [1, 0.74, 1],
    };
    const quadrant = twist && this.element.querySelectorAll(".quadrant")[twist.quadrant];
    quadrant?.animate(turning, {
      delay,
      duration: TWIST_MS,
      fill: "backwards",
      easing: "ease-in-out",
    });
    setTimeout(() => {
      this.isMoving = false;
      this.draw();
    }, delay + TWIST_MS);
  }

  draw() {
    const last = this.frames.length - 1;
    const stones = this.turn.rows.join("").replaceAll("-", "").length;
    this.context.frames.expect(stones + 1);
    if (last < 0) return;
    const before = this.frames[this.shown];
    const isStep =
      before &&
      this.shown < last &&
      !this.isMoving &&
      !matchMedia("(prefers-reduced-motion)").matches;
    if (isStep) this.shown++;
    else if (!this.isMoving) this.shown = last;
    this.isMoving ||= isStep;
    this.render(this.frames[this.shown]);
    if (isStep) this.animate(this.frames[this.shown], before.mover === this.context.seat.seat);
    if (this.mayMove && document.activeElement?.matches("body, main"))
      this.focus(`[data-cell="${this.cursor}"]`);
  }
}

/** @type {Controls<Turn>} */
export const pentagoControls = {
  begin: () => ({ rows: [], placed: null }),
  see: (turn, view) => Object.assign(turn, view, { placed: null }),

  mount: (context) => new Board(context),
};
