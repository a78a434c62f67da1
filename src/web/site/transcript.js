// All that a seat read and sent, in a dialog over the match.

import { badge, capitalised, h } from "./dom.js";
import { scrollingLog } from "./games/log.js";

/** @typedef {import("./playback.js").Playback} TranscriptPlayback */

/** @param {Exchange} exchange @param {HTMLElement} moment */
function exchangeRow(exchange, moment) {
  /** @param {string} text @param {string} note */
  const row = (text, note = "") =>
    h(
      "div",
      `exchange is-${exchange.kind}`,
      moment,
      badge(exchange.kind === "fault" ? "loss" : "kind", exchange.kind),
      h("pre", {}, text),
      h("small", "muted", note),
    );
  /** @param {{charged_ms: number, bank_ms: number | null}} timed */
  const clock = ({ charged_ms: ms, bank_ms: bank }) =>
    bank === null ? `took ${ms} ms` : `took ${ms} ms, ${bank} left`;
  switch (exchange.kind) {
    case "read":
      return row(exchange.lines.join("\n"));
    case "sent":
      return row(exchange.lines.join("\n"), clock(exchange));
    case "late":
      return row("The game went on without this reply.", clock(exchange));
    case "outage":
      return row(`${exchange.ms} ms were lost, and not charged`);
    case "fault":
      return row(
        `${exchange.fault}: ${exchange.detail}`,
        exchange.bank_ms === null ? "" : `${exchange.bank_ms} ms left`,
      );
    case "out":
      return row(exchange.reason);
  }
}

/** @param {string} frameName @param {(frame: number) => void} find */
function momentField(frameName, find) {
  const input = h("input", { class: "field", type: "number", min: 1, required: "" });
  const label = h("label", {}, `${capitalised(frameName)} `, input);
  const form = h("form", "inline find-moment", label, h("button", "more", "Find"));
  form.onsubmit = (event) => {
    event.preventDefault();
    find(input.valueAsNumber - 1);
  };
  return form;
}

/**
 * @param {string} player
 * @param {Promise<Transcript>} coming
 * @param {TranscriptPlayback} [playback] of the match, if it has frames
 * @param {number} [openAt] a frame. Without one it opens at the end, which is where a fault is.
 */
export async function showTranscript(player, coming, playback, openAt) {
  const frameName = playback?.viewer.frameName ?? "frame";
  /** @type {Exchange[]} */
  let exchanges = [];
  let marked = -1;

  /** @param {Exchange} exchange */
  function row(exchange) {
    const { frame } = exchange;
    const attributes = { class: "link moment", title: "Show this moment" };
    const moment = playback ? h("button", attributes, `${frameName} ${frame + 1}`) : h("span");
    moment.onclick = () => {
      dialog.close();
      playback?.showSeat(playback.players.indexOf(player), frame);
    };
    const element = exchangeRow(exchange, moment);
    element.classList.toggle("is-marked", frame === marked);
    return element;
  }

  /** A seat that had nothing to do then is shown where it next had, or else at its end. */
  function find(/** @type {number} */ frame) {
    const next = exchanges.findIndex((exchange) => exchange.frame >= frame);
    const index = next < 0 ? exchanges.length - 1 : next;
    marked = exchanges[index]?.frame;
    log.showAround(exchanges, index);
  }

  const close = h("button", "more", "Close");
  const note = h("p", { class: "muted", role: "status" }, "Loading…");
  const log = scrollingLog("exchanges", `The lines of ${player}`, row);
  const title = h("div", "spread", h("h2", {}, `The lines of ${player}`), close);
  const dialog = h(
    "dialog",
    { class: "transcript card", "aria-label": "Transcript" },
    title,
    playback && momentField(frameName, find),
    note,
    log.element,
  );
  close.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.querySelector("main")?.append(dialog);
  dialog.showModal();
  try {
    const transcript = await coming;
    exchanges = transcript.exchanges;
    note.textContent = `This file has the last ${exchanges.length} exchanges, and leaves out ${transcript.left_out} before them.`;
    note.hidden = !transcript.left_out;
    if (openAt === undefined) log.show(exchanges);
    else find(openAt);
  } catch (error) {
    note.textContent = `They cannot be shown: ${error instanceof Error ? error.message : error}.`;
  }
}
