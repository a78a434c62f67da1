// Shows the page that the address names.

import { pause, Unreachable } from "./api.js";
import { capitalised, empty, h } from "./dom.js";
import { home } from "./pages/home.js";
import { ladder } from "./pages/ladder.js";
import { match, matches } from "./pages/matches.js";
import { player } from "./pages/player.js";
import { projector } from "./pages/projector.js";
import { tournament, tournaments } from "./pages/tournaments.js";

const RETRY_MS = 2000;
/** @type {Record<string, Page>} */
const pages = { "": home, matches, match, ladder, player, tournaments, tournament, projector };
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let visit = new AbortController();

/** @returns {Promise<void>} */
async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [, name = "", argument = ""] = location.hash.split("?")[0].split("/");
  document.body.dataset.page = name;
  document.title = [argument, capitalised(name), "Matchline"].filter(Boolean).join(" · ");
  try {
    if (!Object.hasOwn(pages, name)) throw new Error("There is no such page.");
    await pages[name](main, encodeURIComponent(argument), signal);
  } catch (error) {
    if (signal.aborted) return;
    // A projector must come back by itself.
    if (error instanceof Unreachable) {
      main.replaceChildren(empty("The server is out of reach", "Trying again…"));
      return pause(RETRY_MS, signal).then(route, () => {});
    }
    main.replaceChildren(
      empty(
        "Nothing here",
        capitalised(error instanceof Error ? error.message : ""),
        h("br"),
        h("a", { href: "#/" }, "Back to the start"),
      ),
    );
  }
}

document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
document.querySelector(".theme")?.addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (style.colorScheme = isDark ? "light" : "dark"));
});
addEventListener("hashchange", () => {
  scrollTo(0, 0);
  route();
});
route();
