// Forms that are built once, and the dialogs that hold them. A page that redraws itself would lose
// what is typed into it.

import { h } from "./dom.js";
import { errorText, tell } from "./outcome.js";
import { button, form } from "./widgets.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {(values: Record<string, string>) => Promise<string | void>} Submit */

/** @param {string} label @param {HTMLElement} control @param {string} [note] */
export const labelled = (label, control, note) =>
  h(
    "div",
    "stack tight",
    h("label", "stack tight", h("b", {}, label), control),
    note && h("small", "muted", note),
  );

/** @param {string} name @param {Record<string, string | number>} attributes */
export const input = (name, attributes = {}) =>
  h("input", {
    class: "field",
    name,
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
    ...attributes,
  });

/** @param {string} name @param {string[]} options @param {string} chosen */
export const select = (name, options, chosen) =>
  h(
    "select",
    { class: "field", name },
    options.map((value) =>
      h("option", { value, ...(value === chosen && { selected: "" }) }, value),
    ),
  );

/**
 * Its value is `on`, or else missing.
 * @param {string} name @param {string} label
 */
export const checkbox = (name, label, isChecked = false) =>
  h(
    "label",
    "check",
    h("input", { type: "checkbox", name, ...(isChecked && { checked: "" }) }),
    label,
  );

/** @param {HTMLFormElement} element @returns {Record<string, string>} */
export const valuesOf = (element) =>
  Object.fromEntries(
    [...new FormData(element)].map(([name, value]) => [name, String(value).trim()]),
  );

/** @param {string} text */
export const wordsOf = (text) => text.split(/[\s,]+/).filter(Boolean);

/**
 * A form that is submitted once at a time, and shows why that failed.
 * @param {(Child | Child[])[]} content
 * @param {Child[]} buttons
 * @param {Submit} submit returns what it has done, in words
 */
export function actionForm(content, buttons, submit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const status = h("small", { class: "muted", role: "status" });
  const element = form(
    "stack",
    run,
    ...content.flat(),
    problem,
    h("div", "badges", buttons, status),
  );
  async function run() {
    if (status.textContent) return;
    problem.textContent = "";
    status.textContent = "Working…";
    try {
      tell((await submit(valuesOf(element))) ?? "");
    } catch (error) {
      problem.textContent = errorText(error);
    } finally {
      status.textContent = "";
    }
  }
  return element;
}

/** @param {string} title @param {(Child | Child[])[]} content */
export function showDialog(title, ...content) {
  const close = button("Close", () => dialog.close(), { kind: "small" });
  const dialog = h(
    "dialog",
    { class: "panel card", "aria-label": title },
    h("div", "stack", h("div", "spread", h("h2", {}, title), close), ...content),
  );
  const leaving = new AbortController();
  addEventListener("hashchange", () => dialog.close(), { signal: leaving.signal });
  dialog.onclose = () => {
    leaving.abort();
    dialog.remove();
  };
  document.body.append(dialog);
  dialog.showModal();
  /** @type {HTMLElement | null} */ (dialog.querySelector(".field"))?.focus();
  return dialog;
}

/**
 * A dialog that closes once its form has been submitted with success.
 * @param {string} title
 * @param {(Child | Child[])[]} content
 * @param {string} verb
 * @param {Submit} submit
 */
export function formDialog(title, content, verb, submit) {
  const element = actionForm(content, [h("button", "action primary", verb)], async (values) => {
    const outcome = await submit(values);
    dialog.close();
    return outcome;
  });
  const dialog = showDialog(title, element);
  return element;
}

/** @param {string} label @param {string} text */
export const output = (label, text) =>
  h("pre", { class: "output", tabindex: 0, role: "region", "aria-label": label }, text);
