// Takes the place of a drop-down list of players, where they are too many for one.

import { h } from "./dom.js";

/**
 * @param {string} label
 * @param {string} chosen
 * @param {(name: string) => void} onChosen is called as the name is typed
 */
export function nameChooser(label, chosen, onChosen) {
  const field = h("input", {
    class: "field",
    type: "search",
    value: chosen,
    maxlength: 31,
    placeholder: `${label}'s name`,
    spellcheck: "false",
    autocapitalize: "off",
    "aria-label": label,
    "data-key": label,
  });
  field.oninput = ({ target }) => onChosen(/** @type {HTMLInputElement} */ (target).value.trim());
  return field;
}
