// Buttons, fields and logs.

import { h, update } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * The second click of a double click lands on whatever the first has put there, so it is ignored.
 * @param {() => void} action
 * @returns {(event: MouseEvent) => void}
 */
export const onSingleClick = (action) => (event) => {
  if (event.detail <= 1) action();
};

/**
 * A button that uses `aria-disabled` when it is off, so that it keeps the focus between turns.
 * @param {Child} label
 * @param {() => void} onPressed
 * @param {{kind?: string, isOn?: boolean, name?: string, takesEveryClick?: boolean}} [options] `name`
 *   is for a label that does not say enough
 */
export function button(label, onPressed, { kind = "", isOn = true, name, takesEveryClick } = {}) {
  const attributes = { type: "button", class: `action ${kind}`, "aria-disabled": String(!isOn) };
  const element = h("button", { ...attributes, ...(name && { "aria-label": name }) }, label);
  if (isOn) element.onclick = takesEveryClick ? () => onPressed() : onSingleClick(onPressed);
  return element;
}

/**
 * @param {string} label
 * @param {string} value
 * @param {(value: string) => void} onTyped
 * @param {Record<string, string | number>} attributes
 */
export function textField(label, value, onTyped, attributes = {}) {
  const plain = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
  const input = h("input", { class: "field", value, ...plain, ...attributes });
  input.oninput = ({ target }) => onTyped(/** @type {HTMLInputElement} */ (target).value.trim());
  return h("label", { class: "stack tight", "data-key": label }, h("small", "muted", label), input);
}

/**
 * A form that Enter submits.
 * @param {string} kind
 * @param {() => void} onSubmitted
 * @param {Child[]} children
 */
export function form(kind, onSubmitted, ...children) {
  const element = h("form", kind, children);
  element.onsubmit = (event) => {
    event.preventDefault();
    onSubmitted();
  };
  return element;
}

/**
 * A field that sends its line and empties. Build it once.
 * @param {string} label
 * @param {string} verb
 * @param {(line: string) => void} onLine
 */
export function lineField(label, verb, onLine) {
  const plain = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
  const input = h("input", { class: "field", "aria-label": label, placeholder: label, ...plain });
  function send() {
    onLine(input.value);
    input.value = "";
  }
  return { element: form("inline", send, input, h("button", "action", verb)), input };
}

/**
 * The logs that the visitor has handled since they were last at their end. The position alone does
 * not tell, since a log that is moved or hidden goes back to its top.
 * @type {WeakSet<EventTarget>}
 */
const handledLogs = new WeakSet();

/** @param {Event} event */
function noteHandling({ currentTarget }) {
  if (currentTarget) handledLogs.add(currentTarget);
}

/**
 * Follows the newest line, unless the visitor has scrolled back to read.
 * @param {HTMLElement} log
 * @param {Child[]} lines
 */
export function updateLog(log, lines) {
  for (const type of ["wheel", "touchmove", "pointerdown", "keydown"])
    log.addEventListener(type, noteHandling, { passive: true });
  const wasAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
  const heightBefore = log.scrollHeight;
  update(log, lines);
  if (handledLogs.has(log) && !wasAtEnd) return;
  if (log.scrollHeight !== heightBefore) handledLogs.delete(log);
  if (!handledLogs.has(log)) log.scrollTop = log.scrollHeight;
}
