// The names that an organiser has given to players, such as "José García".

import { get } from "./api.js";
import { h } from "./dom.js";

/** By player, in lower case. @type {Map<string, string>} */
let displayNames = new Map();

/** @param {AbortSignal} signal */
export async function loadDisplayNames(signal) {
  displayNames = new Map(Object.entries(await get("display-names", signal)));
}

/**
 * The display name to put after a player's name. `<bdi>` keeps right-to-left text from reordering
 * its neighbours.
 * @param {string} name
 */
export function displayName(name) {
  const text = displayNames.get(name.toLowerCase());
  return text !== undefined && h("small", "display-name muted", " ", h("bdi", {}, text));
}
