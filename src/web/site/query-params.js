// The query parameters of the address, which follow the `?` in its hash.

import { refreshNow } from "./live.js";

export const queryParams = () => new URLSearchParams(location.hash.split("?")[1]);

/**
 * Sets parameters in the address and redraws the page. An empty value removes its parameter.
 * @param {Record<string, string | number>} changes
 */
export function setQueryParams(changes) {
  const chosen = queryParams();
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") chosen.delete(name);
    else chosen.set(name, String(value));
  }
  const page = location.hash.split("?")[0] || "#/";
  history.replaceState(history.state, "", chosen.size > 0 ? `${page}?${chosen}` : page);
  refreshNow();
}
