// Any game without controls of its own: its picture, its choices as buttons, and the seat's lines
// in a console.

import { h, update } from "../dom.js";
import { button, lineField, updateLog } from "../widgets.js";
import { findTargets, targetLayer } from "./picture-targets.js";
import { spectatorView } from "./spectator.js";
import { mayAnswer, ownTurnPrompt, waitingPrompt } from "./turn.js";

/**
 * @typedef {object} ConsoleLog
 * @property {[kind: "read" | "hint" | "sent", text: string][]} lines
 * @property {number} dropped How many earlier lines are no longer kept.
 * @property {number} held How many typed lines wait for the seat's turn.
 */

const LINES_KEPT = 500;
const LONGEST_LINE = 4096;

/** @param {ConsoleLog} transcript @param {ConsoleLog["lines"][0][0]} kind @param {string} text */
function note(transcript, kind, text) {
  transcript.lines.push([
    kind,
    text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text,
  ]);
  const excess = Math.max(0, transcript.lines.length - LINES_KEPT);
  transcript.lines.splice(0, excess);
  transcript.dropped += excess;
}

class GameConsole {
  status = h("div", "spread");
  buttons = h("div", { class: "choices", role: "group", "aria-label": "Your choices" });
  layer = h("div", "targets");
  log = h("div", {
    class: "console card",
    tabindex: 0,
    role: "log",
    "aria-label": "Your seat's lines",
  });
  entry = lineField("Your reply", "Send", (line) => this.send(line));
  lines = h(
    "details",
    { open: "" },
    h("summary", "muted", "Your seat's lines"),
    h("div", "stack", this.log, this.entry.element),
  );
  picture = "";
  targets = findTargets("");
  hasFolded = false;
  /** The prompt for which the picture was last fetched. */
  dueAt = 0;

  /** @param {SeatContext<ConsoleLog>} context */
  constructor(context) {
    this.context = context;
    this.transcript = context.seat.knowledge;
    this.view = spectatorView(context);
    const controls = h("div", "stack", this.status, this.buttons, this.lines, context.talk);
    this.element = h("div", "play-console", this.view.element, controls);
  }

  /** @param {string} line */
  send(line) {
    note(this.transcript, "sent", line);
    this.context.answer(line);
  }

  takeBack() {
    this.transcript.held = 0;
    note(this.transcript, "hint", "You took back what you had typed out of turn.");
    this.context.command("@undo");
  }

  /** A picture that can be clicked needs no console, so that is folded away, once. */
  drawTargets() {
    const { seat, frames } = this.context;
    const latest = /** @type {{svg?: string}[]} */ (frames.list).findLast((frame) => frame?.svg);
    const picture = latest?.svg ?? "";
    if (picture !== this.picture) this.targets = findTargets(picture);
    this.picture = picture;
    if (this.targets.areas.length > 0 && !this.hasFolded) {
      this.hasFolded = true;
      this.lines.open = false;
    }
    const image = this.view.element.querySelector(".picture > img:not([hidden])");
    if (image && !this.layer.isConnected) image.after(this.layer);
    const choices = image && mayAnswer(seat) ? seat.choices : [];
    update(
      this.layer,
      targetLayer(this.targets, choices, (choice) => this.send(choice)),
    );
  }

  advice() {
    const { seat } = this.context;
    if (!seat.isAsked) return waitingPrompt(seat);
    if (seat.choices.length === 0) return ownTurnPrompt(seat, "Your move: type your reply.");
    const where = this.targets.areas.length > 0 ? "on the picture, or below" : "below";
    return ownTurnPrompt(seat, `Your move: choose ${where}.`);
  }

  /** Someone who must type gets the field, unless she is busy elsewhere. */
  beginTurn() {
    const { seat, frames } = this.context;
    this.dueAt = seat.dueAt;
    frames.refresh();
    if (seat.choices.length > 0) return;
    this.lines.open = true;
    if (document.activeElement?.matches("body, main"))
      this.entry.input.focus({ preventScroll: true });
  }

  draw() {
    const { seat } = this.context;
    const { lines, dropped, held } = this.transcript;
    const isPlaying = this.context.isPlaying();
    this.view.draw();
    this.drawTargets();
    updateLog(this.log, [
      dropped > 0 && h("p", "hint", `${dropped} earlier lines are not kept here.`),
      ...lines.map(([kind, text], index) =>
        h("p", { class: kind, "data-key": dropped + index }, text),
      ),
    ]);
    for (const control of [this.entry.element, this.status, this.buttons])
      control.hidden = !isPlaying;
    update(this.status, this.advice(), held > 0 && button("Take back", () => this.takeBack()));
    update(
      this.buttons,
      seat.choices.map((choice) =>
        button(choice || "Nothing", () => this.send(choice), { isOn: mayAnswer(seat) }),
      ),
    );
    if (seat.isAsked && seat.dueAt !== this.dueAt) this.beginTurn();
  }
}

/** @type {Controls<ConsoleLog>} */
export const consoleControls = {
  begin: () => ({ lines: [], dropped: 0, held: 0 }),

  read(transcript, { word, fields, text }) {
    if (fields.held) {
      transcript.held = Number(fields.held);
      note(transcript, "hint", "It is not your turn, so that is kept until it is.");
    } else if (fields.playing === "held") {
      transcript.held = Math.max(0, transcript.held - 1);
      note(transcript, "hint", "What you typed earlier is played now.");
    } else {
      note(transcript, word ? "hint" : "read", text);
    }
  },

  mount: (context) => new GameConsole(context),
};
