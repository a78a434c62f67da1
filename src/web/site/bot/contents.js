// What is in a version, or in a hand-in that is about to be sent.

import { h } from "../dom.js";

const MOST_SHOWN = 200;

/**
 * @param {string[]} paths
 * @param {number} count of all its files, which may be more
 * @param {(path: string) => void} [open]
 */
export function fileList(paths, count, open) {
  /** @param {string} path */
  function item(path) {
    if (!open) return h("code", {}, path);
    const element = h("button", { type: "button" }, h("code", {}, path));
    element.onclick = () => open(path);
    return element;
  }
  const shown = paths.slice(0, MOST_SHOWN);
  return h(
    "div",
    { class: "badges files", tabindex: 0, role: "group", "aria-label": "Files" },
    shown.map(item),
    count > shown.length && h("small", "muted", `and ${count - shown.length} more`),
  );
}

/** @param {string[]} names */
export const leftOutNote = (names) =>
  names.length > 0 && h("small", "muted", `Left out: ${names.join(", ")}.`);

/** @param {{command: string, build: string}} commands */
export function commandLines({ command, build }) {
  /** @param {string} lead @param {string} line */
  const row = (lead, line) => h("p", {}, h("small", "muted", lead), h("code", {}, line));
  return h(
    "div",
    "stack tight commands",
    build && row("Built with: ", build),
    command ? row("Run with: ", command) : h("small", "muted", "It runs as a directory bot."),
  );
}
