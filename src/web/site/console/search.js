// Narrows a long list by what is typed into a field above it.

import { h } from "../dom.js";
import { queryParams, setQueryParams } from "../query-params.js";

const MOST_SHOWN = 200;

/** @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} textOf
 */
export function searched(items, textOf) {
  const typed = queryParams().get("find") ?? "";
  const found = items.filter((item) => plain(textOf(item)).includes(plain(typed.trim())));
  const field = h("input", {
    class: "field",
    type: "search",
    value: typed,
    placeholder: "Find",
    "aria-label": "Find",
  });
  field.oninput = ({ target }) =>
    setQueryParams({ find: /** @type {HTMLInputElement} */ (target).value });
  const note = `These are the first ${MOST_SHOWN} of ${found.length}. Type more to narrow them.`;
  return {
    field,
    shown: found.slice(0, MOST_SHOWN),
    note: found.length > MOST_SHOWN && h("small", "muted", note),
  };
}
