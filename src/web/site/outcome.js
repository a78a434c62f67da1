// Says what became of the visitor's last action, at the bottom of the window.

import { capitalised } from "./dom.js";
import { refreshNow } from "./live.js";

const SHOWN_MS = 8000;
const element = /** @type {HTMLElement} */ (document.querySelector(".toast"));
let timer = 0;
let isActing = false;

/** @param {unknown} error */
export function errorText(error) {
  const text = String(error instanceof Error ? error.message : error).trim();
  const beginsWithName = /^\S*[.\d_-]/.test(text);
  return `${beginsWithName ? text : capitalised(text)}.`;
}

/** @param {string} text */
export function tell(text) {
  clearTimeout(timer);
  element.textContent = text;
  timer = setTimeout(() => (element.textContent = ""), SHOWN_MS + 40 * text.length);
  refreshNow();
}

/**
 * Does one thing at a time, so that a double click gives one order.
 * @param {() => Promise<string | void>} work returns what it has done, in words
 */
export async function act(work) {
  if (isActing) return;
  isActing = true;
  try {
    tell((await work()) ?? "");
  } catch (error) {
    tell(errorText(error));
  } finally {
    isActing = false;
  }
}
