// Who had a fault, when and why, for the top of a match's page.

import { badge, h } from "./dom.js";

/**
 * @typedef {object} FaultActions An action that is left out gets no button.
 * @property {(report: FaultReport) => void} [jump]
 * @property {(seat: number) => void} [transcript]
 */

/** @param {string} text @param {string} label @param {() => void} action */
export function linkButton(text, label, action) {
  const button = h("button", { class: "link", "aria-label": label }, text);
  button.onclick = action;
  return button;
}

/**
 * @param {Match} match
 * @param {FaultReport[] | undefined} reports If there are none, as when the replay is gone, the
 *   rows come from `match.faults`.
 * @param {FaultActions} actions
 */
export function faultRows(match, reports, { jump, transcript }) {
  /**
   * @param {number} seat
   * @param {string} fault
   * @param {string} detail
   * @param {FaultReport} [report]
   */
  function row(seat, fault, detail, report) {
    const name = match.players[seat];
    const line = report?.line ?? null;
    return h(
      "li",
      { class: "fault", "data-key": seat },
      badge("loss", fault),
      h("span", "why", h("b", {}, name), report && `, ${report.when},`, ` ${detail}`),
      line !== null && h("code", { title: "The line" }, line || "(an empty line)"),
      report &&
        jump &&
        linkButton("Go there", `Go there: the fault of ${name}`, () => jump(report)),
      (report || !match.has_frames) &&
        transcript &&
        linkButton("Transcript", `Transcript of ${name}`, () => transcript(seat)),
    );
  }
  const rows = [];
  if (reports) {
    for (const report of reports) rows.push(row(report.seat, report.fault, report.detail, report));
  } else {
    for (const [seat, fault] of (match.faults ?? []).entries()) {
      if (fault) rows.push(row(seat, fault, match.fault_details?.[seat] ?? ""));
    }
  }
  // The list scrolls, so a count tells the visitor that there are more.
  return rows.length > 1 ? [h("li", "eyebrow", `${rows.length} faults`), ...rows] : rows;
}

export const faultList = () => h("ul", { class: "faults card", "aria-label": "Faults" });
