// Tankode with keys. A battle by hand waits for each order, so the page sets its pace by sending
// short orders at regular intervals.

import { h, update } from "../dom.js";
import { TICKS_A_SECOND } from "../game-settings.js";
import { spectatorView } from "./spectator.js";
import { mayAnswer, ownTurnPrompt, statusPrompt, waitingPrompt } from "./turn.js";
import { button } from "../widgets.js";

/**
 * @typedef {object} TankState
 * @property {number} speed From −1 to 1.
 * @property {number} tick
 * @property {number} ticks The length of the battle.
 */

const TICKS_AN_ORDER = 6;
const ORDER_MS = (1000 * TICKS_AN_ORDER) / TICKS_A_SECOND;
/** Fractions of the full turning rates, which are too fast for a person to control. */
const STEERING = 0.75;
const AIMING = 0.4;
/** In seconds. The picture speeds up when it is further behind the battle than this. */
const MOST_LAG = 0.1;
const SLOW_MOTION = 0.4;
const LONG_WAIT_MS = 1000;

/** `codes` are physical key positions, so the keys are adjacent in every keyboard layout. */
const PADS = [
  { action: "gun-left", sign: "↺", name: "Gun left", keys: "Q", codes: ["KeyQ"] },
  { action: "forward", sign: "▲", name: "Forward", keys: "W", codes: ["KeyW", "ArrowUp"] },
  { action: "gun-right", sign: "↻", name: "Gun right", keys: "E", codes: ["KeyE"] },
  { action: "auto", sign: "◎", name: "Autopilot", keys: "F", codes: ["KeyF"] },
  { action: "left", sign: "◀", name: "Left", keys: "A", codes: ["KeyA", "ArrowLeft"] },
  { action: "back", sign: "▼", name: "Back", keys: "S", codes: ["KeyS", "ArrowDown"] },
  { action: "right", sign: "▶", name: "Right", keys: "D", codes: ["KeyD", "ArrowRight"] },
  { action: "fire", sign: "✸", name: "Fire", keys: "Space", codes: ["Space"] },
];

/** @param {Set<string>} actions @param {number} speed */
function orderFor(actions, speed) {
  if (actions.has("auto")) return `chase ${TICKS_AN_ORDER}`;
  /** @param {string} positive @param {string} negative */
  const axis = (positive, negative) =>
    Number(actions.has(positive)) - Number(actions.has(negative));
  // A tank has no friction, so it is braked when no key drives it. Braking counts twice.
  const braking = Math.max(-1, Math.min(1, (-speed * TICKS_A_SECOND) / (2 * TICKS_AN_ORDER)));
  const accel = axis("forward", "back") || braking.toFixed(3);
  const body = STEERING * axis("left", "right");
  const turret = AIMING * axis("gun-left", "gun-right");
  return `${accel} ${body} ${turret} 0 ${Number(actions.has("fire"))} for ${TICKS_AN_ORDER}`;
}

class Battle {
  /** @type {Set<string>} */
  held = new Set();
  /** A tap that ends between two orders still counts for one. @type {Set<string>} */
  tapped = new Set();
  isRunning = false;
  /** A share of the battle's real speed. */
  pace = 1;
  /** When the next order is due. */
  due = 0;
  /** The frame in the picture, with the fraction that has passed towards the next. */
  position = 0;
  status = h("div", "stack");

  /** @param {SeatContext<TankState>} context */
  constructor(context) {
    const { signal, seat } = context;
    this.context = context;
    this.tank = seat.knowledge;
    this.view = spectatorView(context);
    this.pads = PADS.map((pad) => this.padButton(pad));
    const help = "The arrow keys drive too. The autopilot hunts while you hold it.";
    this.panel = h(
      "div",
      "stack cockpit",
      this.status,
      h("div", "pads", this.pads),
      h("small", "muted", help),
    );
    this.element = h("div", "play-tankode", this.view.element, this.panel, context.talk);
    addEventListener("keydown", (event) => this.handleKey(event, true), { signal });
    addEventListener("keyup", (event) => this.handleKey(event, false), { signal });
    addEventListener("blur", () => this.held.clear(), { signal });
    this.animate(performance.now());
  }

  /** @param {typeof PADS[0]} pad */
  padButton({ action, sign, name, keys }) {
    const attributes = { class: "pad", "data-action": action, "aria-label": name };
    const element = h(
      "button",
      attributes,
      h("b", {}, sign),
      h("small", {}, name),
      h("kbd", {}, keys),
    );
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      this.hold(action);
    };
    element.onlostpointercapture = () => this.held.delete(action);
    element.oncontextmenu = (event) => event.preventDefault();
    element.onclick = ({ detail }) => {
      if (detail > 0) return;
      this.hold(action);
      this.held.delete(action);
    };
    return element;
  }

  /** @param {string} action */
  hold(action) {
    this.held.add(action);
    this.tapped.add(action);
    this.isRunning = true;
  }

  /** @param {KeyboardEvent} event @param {boolean} isDown */
  handleKey(event, isDown) {
    const { code, target } = event;
    const action = PADS.find(({ codes }) => codes.includes(code))?.action;
    if (action && !isDown) this.held.delete(action);
    const isTyping = target instanceof Element && target.matches("input, select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !this.context.isPlaying())
      return;
    if (code === "KeyP" && isDown && !event.repeat) this.isRunning = !this.isRunning;
    if (!action) return;
    event.preventDefault();
    if (isDown) this.hold(action);
  }

  /** @param {number} now */
  giveOrder(now) {
    if (!this.isRunning || !mayAnswer(this.context.seat) || now < this.due) return;
    this.due = Math.max(this.due, now - ORDER_MS) + ORDER_MS / this.pace;
    this.context.answer(orderFor(new Set([...this.held, ...this.tapped]), this.tank.speed));
    this.tapped.clear();
  }

  /** @param {number} seconds since the last picture */
  advancePicture(seconds) {
    const { list } = this.context.frames;
    const last = Math.max(0, list.length - 1);
    const rate = this.pace * Math.max(TICKS_A_SECOND, (last - this.position) / MOST_LAG);
    this.position = Math.min(last, this.position + seconds * rate);
    if (!list[Math.floor(this.position)]) this.position = last;
    this.view.draw(Math.floor(this.position));
  }

  /** @param {number} then */
  animate(then) {
    requestAnimationFrame((now) => {
      if (this.context.signal.aborted) return;
      this.giveOrder(now);
      this.advancePicture(Math.max(0, now - then) / 1000);
      this.draw();
      this.animate(now);
    });
  }

  advice() {
    const { tick, ticks } = this.tank;
    const { seat } = this.context;
    if (!seat.isAsked && seat.awaited && performance.now() > this.due + LONG_WAIT_MS)
      return waitingPrompt(seat);
    if (this.isRunning)
      return h("div", "prompt", `${Math.ceil((ticks - tick) / TICKS_A_SECOND)} s left`);
    const text = tick > 1 ? "Paused. Use any control to go on." : "Any control starts the battle.";
    return seat.isAsked
      ? ownTurnPrompt(seat, `${text} If the clock runs out first, you lose.`)
      : statusPrompt(text);
  }

  draw() {
    this.context.frames.expect(this.tank.tick);
    this.panel.hidden = !this.context.isPlaying();
    for (const pad of this.pads)
      pad.classList.toggle("held", this.held.has(pad.dataset.action ?? ""));
    const pause = button("Pause (P)", () => (this.isRunning = false), { isOn: this.isRunning });
    const isSlow = this.pace < 1;
    const pace = button(
      isSlow ? "Full speed" : "Slow motion",
      () => (this.pace = isSlow ? 1 : SLOW_MOTION),
    );
    update(this.status, this.advice(), h("div", "inline", pause, pace));
  }
}

/** @type {Controls<TankState>} */
export const tankodeControls = {
  // A person may need more than the usual twenty seconds to land a shot.
  settings: { idle: "0" },
  begin: () => ({ speed: 0, tick: 0, ticks: 0 }),
  see: (tank, view) => Object.assign(tank, view),

  mount: (context) => new Battle(context),
};
