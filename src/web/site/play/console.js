// Any game without controls of its own: the seat's lines in a console, beside the public frames.

import { h, update } from "../dom.js";
import { spectatorView } from "./spectator.js";
import { button, lineField, turnPrompt, updateLog } from "../widgets.js";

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

/** @type {Controls<ConsoleLog>} */
export const consoleControls = {
  begin: () => ({ lines: [], dropped: 0, held: 0 }),

  handleLine(transcript, { word, fields, text }) {
    if (fields.held) transcript.held = Number(fields.held);
    if (fields.playing === "held") transcript.held = Math.max(0, transcript.held - 1);
    note(transcript, word ? "hint" : "read", text);
  },

  mount(context) {
    const transcript = context.seat.knowledge;
    const view = spectatorView(context);
    const log = h("div", {
      class: "console card",
      tabindex: 0,
      role: "log",
      "aria-label": "Your seat's lines",
    });
    const status = h("div", "spread");
    const entry = lineField("Your reply", "Send", (line) => {
      note(transcript, "sent", line);
      context.answer(line);
    });
    function takeBack() {
      transcript.held = 0;
      note(transcript, "hint", "You took back what you had typed out of turn.");
      context.command("@undo");
    }
    function draw() {
      const { lines, dropped, held } = transcript;
      view.draw();
      updateLog(log, [
        dropped > 0 && h("p", "hint", `${dropped} earlier lines are not kept here.`),
        ...lines.map(([kind, text], index) =>
          h("p", { class: kind, "data-key": dropped + index }, text),
        ),
      ]);
      entry.element.hidden = !context.isPlaying();
      status.hidden = !context.isPlaying();
      update(
        status,
        turnPrompt(
          false,
          context.seat.awaited || "These are the lines that a bot would read. Type your reply.",
        ),
        held > 0 && button("Take back", takeBack),
      );
    }
    requestAnimationFrame(() => entry.input.focus({ preventScroll: true }));
    return {
      element: h(
        "div",
        "play-console",
        h("div", "stack", status, log, entry.element),
        view.element,
      ),
      draw,
    };
  },
};
