// Shows the page that the address names.

import { loadSession, siteSession } from "./account.js";
import { pause, Refusal } from "./api.js";
import { loadDisplayNames } from "./display-names.js";
import { capitalised, emptyState, h, update } from "./dom.js";
import { bot } from "./pages/bot.js";
import { staffConsole } from "./pages/console.js";
import { game, games } from "./pages/games.js";
import { home } from "./pages/home.js";
import { ladder } from "./pages/ladder.js";
import { match } from "./pages/match.js";
import { matches } from "./pages/matches.js";
import { play } from "./pages/play.js";
import { player } from "./pages/player.js";
import { projector } from "./pages/projector.js";
import { signInCard, signInPage } from "./pages/sign-in.js";
import { tournament } from "./pages/tournament.js";
import { tournaments } from "./pages/tournaments.js";
import { showPlayBar } from "./play/bar.js";
import { leavePage } from "./scroll-position.js";

const RETRY_MS = 2000;
/** @type {Record<string, Page>} */
const pages = {
  "": home,
  play,
  games,
  game,
  matches,
  match,
  ladder,
  player,
  tournaments,
  tournament,
  projector,
  signin: signInPage,
  bot,
  console: staffConsole,
};
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let visit = new AbortController();

/** @param {unknown} error */
const needsSignIn = (error) => error instanceof Refusal && error.status === 401;

function askToSignIn() {
  const why = siteSession.private ? "This server is private." : "This page is not public.";
  main.replaceChildren(
    signInCard(`${why} Open your link, or paste it here.`, location.hash || undefined),
  );
}

/** @param {unknown} error */
function showNothing(error) {
  const why = capitalised(error instanceof Error ? error.message : "");
  const content = emptyState(
    "Nothing here",
    why,
    h("br"),
    h("a", { href: "#/" }, "Back to the start"),
  );
  content.dataset.key = "nothing";
  update(main, content);
}

/**
 * Retries a page that the server refuses, because its subject, such as a tournament, may be created
 * later.
 * @param {(signal: AbortSignal) => Promise<void>} show
 * @param {AbortSignal} signal
 */
async function showWhenItExists(show, signal) {
  for (;;) {
    const attempt = new AbortController();
    try {
      return await show(AbortSignal.any([signal, attempt.signal]));
    } catch (error) {
      attempt.abort();
      if (!(error instanceof Refusal) || needsSignIn(error)) throw error;
      showNothing(error);
      await pause(RETRY_MS, signal);
    }
  }
}

/**
 * A link that holds a secret leads to the sign-in page, which gets the whole of it.
 * @param {string} path
 */
function pageAt(path) {
  const [, name = "", argument = "", , , token] = path.split("/");
  if (name === "join")
    return token ? { name: "signin", argument: path } : { name: "", argument: "" };
  return { name, argument: name === "signin" && argument ? path : argument };
}

/** @returns {Promise<void>} */
async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [path] = location.hash.split("?");
  const { name, argument } = pageAt(path);
  leavePage();
  // A link's secret must not stay in the address, the history or the title.
  const isSignIn = name === "signin";
  if (isSignIn) history.replaceState(null, "", "#/signin");
  // Switching between the tabs of one page keeps its elements and the focus.
  if (document.body.dataset.page !== name) {
    main.replaceChildren();
    if (document.body.dataset.page !== undefined) main.focus({ preventScroll: true });
  }
  document.body.dataset.page = name;
  const subject = isSignIn ? ["Sign in"] : [argument, capitalised(name)];
  document.title = [...subject, "Matchline"].filter(Boolean).join(" · ");
  try {
    if (!Object.hasOwn(pages, name)) throw new Error("There is no such page.");
    await loadSession(signal);
    if (!isSignIn) {
      if (siteSession.private && !siteSession.account) return askToSignIn();
      await loadDisplayNames(signal);
    }
    await showWhenItExists(
      (attempt) => pages[name](main, encodeURIComponent(argument), attempt),
      signal,
    );
  } catch (error) {
    if (signal.aborted) return;
    if (needsSignIn(error)) askToSignIn();
    else showNothing(error);
  }
}

document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
document.querySelector(".theme")?.addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem("theme", style.colorScheme);
});
addEventListener("hashchange", route);
showPlayBar();
route();
