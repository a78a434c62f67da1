// A tournament for the wall: the standings in large type, beside one match after another.

import { get, pause, screen } from "../api.js";
import { badge, empty, h, update } from "../dom.js";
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
  /** @type {[Overview, {matches: Match[]}]} */
  const [{ live }, { matches }] = await Promise.all([
    get("overview", signal),
    get(`matches?tournament=${name}&limit=20`, signal),
  ]);
  const candidates = [
    ...live.filter((match) => match.tournament?.toLowerCase() === name.toLowerCase() && !match.hidden),
    ...matches.filter((match) => !match.void),
  ];
  const next = candidates.sort((a, b) => shown.lastIndexOf(a.match) - shown.lastIndexOf(b.match)).at(0);
  return next && /** @type {Promise<Match>} */ (get(`matches/${next.match}`, signal));
}

/** @param {HTMLElement} place @param {Match} match @param {AbortSignal} page */
async function showMatch(place, match, page) {
  const [stage, over] = [h("div"), new AbortController()];
  const signal = AbortSignal.any([page, over.signal, AbortSignal.timeout(1000 * MATCH_SECONDS + 2 * APPLAUSE_MS)]);
  /** @type {import("../theatre.js").Theatre | undefined} */
  let theatre;
  place.replaceChildren(matchHeading(match), stage);
  try {
    /** @param {import("../theatre.js").Theatre} opened */
    const start = (opened) => {
      theatre = opened;
      if (match.live) opened.position = opened.last;
      else opened.speed = Math.max(1, opened.total / opened.rate / MATCH_SECONDS);
      opened.setPlaying(true);
    };
    await screen(match, stage, start, signal);
    while (!match.live && theatre && !theatre.hasEnded) await pause(200, signal);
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
