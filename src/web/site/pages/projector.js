// A tournament for the wall: the standings in large type, beside one match after another.

import { get, pause } from "../api.js";
import { badge, empty, h, update } from "../dom.js";
import { screen } from "../screening.js";
import { matchHeading } from "../theatre.js";
import { pointsText } from "./tournaments.js";

const ROWS = 10;
const PAGE_MS = 8000;
/** Longer matches are sped up to fit, and a live one is left after this long. */
const MATCH_SECONDS = 30;
const APPLAUSE_MS = 3000;

/** @param {HTMLElement} place @param {string} name @param {AbortSignal} signal */
async function showStandings(place, name, signal) {
  for (; ; await pause(1000, signal)) {
    /** @type {Tournament} */
    const { standings, state, name: title } = await get(`tournaments/${name}`, signal);
    const from = ROWS * (Math.floor(performance.now() / PAGE_MS) % Math.ceil(standings.length / ROWS) || 0);
    const rows = standings
      .slice(from, from + ROWS)
      .map((row) =>
        h(
          "li",
          row.rank === 1 ? "leader" : "",
          h("span", "muted", row.rank),
          h("b", {}, row.name),
          pointsText(row.points),
        ),
      );
    update(place, h("h1", {}, h("a", { href: `#/tournament/${name}` }, title), badge(state)), h("ol", {}, rows));
  }
}

/** A live match if one can be shown, or else the newest that was shown longest ago. @param {string} name @param {number[]} shown @param {AbortSignal} signal */
async function choose(name, shown, signal) {
  /** @type {(live: boolean) => Promise<{matches: Match[]}>} */
  const list = (live) => get(`matches?tournament=${name}&limit=20&live=${live}`, signal);
  const candidates = (await Promise.all([list(true), list(false)]))
    .flatMap(({ matches }) => matches)
    .filter((match) => !match.void);
  // A battle that cannot be seen yet is announced only when there is nothing else.
  const visible = candidates.filter((match) => !match.hidden);
  return (visible.length > 0 ? visible : candidates)
    .sort((a, b) => shown.lastIndexOf(a.match) - shown.lastIndexOf(b.match))
    .at(0);
}

/** @param {HTMLElement} place @param {Match} match @param {AbortSignal} page */
async function showMatch(place, match, page) {
  const over = new AbortController();
  const signal = AbortSignal.any([page, over.signal, AbortSignal.timeout(1000 * MATCH_SECONDS + 2 * APPLAUSE_MS)]);
  try {
    const theatre = await screen(
      match.match,
      (match, stage) => place.replaceChildren(matchHeading(match), stage),
      (opened) => (opened.speed = Math.max(1, (opened.total - opened.position) / opened.rate / MATCH_SECONDS)),
      signal,
    );
    while (theatre && !theatre.hasEnded) await pause(200, signal);
    await pause(APPLAUSE_MS, signal);
  } catch (error) {
    if (page.aborted || !signal.aborted) throw error;
  } finally {
    over.abort();
  }
}

/** @param {HTMLElement} place @param {string} name @param {AbortSignal} signal */
async function showMatches(place, name, signal) {
  /** @type {number[]} */
  const shown = [];
  for (;;) {
    const match = await choose(name, shown, signal);
    if (match) {
      shown.push(match.match);
      await showMatch(place, match, signal);
    } else {
      update(place, empty("Waiting for the first match", `Follow along at ${location.host}`));
      await pause(1000, signal);
    }
  }
}

/** @type {Page} */
export async function projector(main, name, signal) {
  const [board, show] = [h("section", "leaderboard"), h("section", "show")];
  main.replaceChildren(board, show);
  await Promise.all([showStandings(board, name, signal), showMatches(show, name, signal)]);
}
