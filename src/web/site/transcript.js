// All that a seat read and sent, in a dialog over the match.

import { badge, h } from "./dom.js";
import { scrollingLog } from "./games/log.js";

/** @param {Exchange} exchange */
function exchangeRow(exchange) {
  /** @param {string} text @param {string} note */
  const row = (text, note = "") =>
    h(
      "div",
      `exchange is-${exchange.kind}`,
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

/**
 * Opens at the end, which is where a fault is.
 * @param {string} player
 * @param {Promise<Transcript>} coming
 */
export async function showTranscript(player, coming) {
  const close = h("button", "more", "Close");
  const note = h("p", { class: "muted", role: "status" }, "Loading…");
  const log = scrollingLog("exchanges", `The lines of ${player}`, exchangeRow);
  const title = h("div", "spread", h("h2", {}, `The lines of ${player}`), close);
  const dialog = h(
    "dialog",
    { class: "transcript card", "aria-label": "Transcript" },
    title,
    note,
    log.element,
  );
  close.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.querySelector("main")?.append(dialog);
  dialog.showModal();
  try {
    const { exchanges, left_out } = await coming;
    note.textContent = `This file has the last ${exchanges.length} exchanges, and leaves out ${left_out} before them.`;
    note.hidden = !left_out;
    log.show(exchanges);
  } catch (error) {
    note.textContent = `They cannot be shown: ${error instanceof Error ? error.message : error}.`;
  }
}
