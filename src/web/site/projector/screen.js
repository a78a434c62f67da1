// Shows one match on the projector, until it ends or a live match replaces it.

import { get, pause, Refusal } from "../api.js";
import { badge, emptyState, h } from "../dom.js";
import { followMatch } from "../match-feed.js";
import { isAborted, matchHeading } from "../playback.js";
import { decisionNotice, entrantOf } from "../tournament/decision.js";
import { getReport } from "../tournament/reports.js";
import { roundName } from "../tournament/formatting.js";
import { latestMatches, markSeen } from "./playlist.js";

/** A longer replay is sped up to fit, and a live match gives way to another after this long. */
const MATCH_SECONDS = 30;
const RESULT_SHOWN_MS = 3000;
const LIVE_CHECK_MS = 2000;

/** @param {Match} match @param {Tournament} report with the fixtures of one of its players */
function roundOf(match, report) {
  const fixture =
    report.fixtures.find((fixture) => fixture.match === match.match) ??
    report.fixtures.find(({ state }) => state === "playing");
  return fixture ? roundName(report, fixture.round) : "";
}

/**
 * Resolves once the result has been on the screen for `RESULT_SHOWN_MS`.
 * @param {HTMLElement} container
 * @param {string} name
 * @param {Match} chosen
 * @param {AbortSignal} signal
 */
async function playToEnd(container, name, chosen, signal) {
  const report = await getReport(name, { player: entrantOf(chosen) }, signal);
  const round = roundOf(chosen, report);
  const wasSeenLive = chosen.live && !chosen.hidden;
  /** @param {Match} match @param {HTMLElement} stage */
  function layOut(match, stage) {
    const label = h("p", "billing", round, !wasSeenLive && !match.live && badge("replay"));
    const heading = matchHeading(match);
    if (isAborted(match)) heading.append(decisionNotice(match, report) ?? "");
    container.replaceChildren(h("div", "spread", heading, label), stage);
  }
  /** @param {import("../playback.js").Playback} opened */
  function fitSpeed(opened) {
    const secondsLeft = (opened.total - opened.position) / opened.rate;
    opened.speed = Math.max(1, secondsLeft / MATCH_SECONDS);
  }
  const playback = await followMatch(chosen.match, layOut, fitSpeed, signal);
  while (playback && !playback.hasEnded) await pause(200, signal);
  // A game's own viewer does not say when its replay is over.
  if (container.querySelector(":is(.has-own-viewer, .has-one-frame) iframe:not([hidden])"))
    await pause(1000 * MATCH_SECONDS, signal);
  markSeen(chosen.match);
  await pause(RESULT_SHOWN_MS, signal);
}

/**
 * Resolves when a live match should replace this one. That match must be live in two successive
 * checks, so a very short one does not interrupt.
 * @param {string} name
 * @param {Match} shown
 * @param {AbortSignal} signal
 * @throws {Refusal} if a crash has cut the shown match off
 */
async function untilDisplaced(name, shown, signal) {
  const turnEnds = performance.now() + (shown.live && !shown.hidden ? 1000 * MATCH_SECONDS : 0);
  /** @type {number[]} */
  let before = [];
  for (;;) {
    await pause(LIVE_CHECK_MS, signal);
    if (shown.live) await get(`matches/${shown.match}`, signal);
    const live = await latestMatches(name, true, signal);
    const others = live
      .filter(({ match, hidden }) => !hidden && match !== shown.match)
      .map(({ match }) => match);
    if (performance.now() >= turnEnds && others.some((id) => before.includes(id))) return;
    before = others;
  }
}

/**
 * @param {HTMLElement} container
 * @param {string} name the tournament's
 * @param {Match} match
 * @param {AbortSignal} outer
 */
export async function showMatch(container, name, match, outer) {
  const over = new AbortController();
  const signal = AbortSignal.any([outer, over.signal]);
  markSeen(match.match - 1);
  try {
    await Promise.race([
      playToEnd(container, name, match, signal),
      untilDisplaced(name, match, signal),
    ]);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    over.abort();
    const title = match.live
      ? `Match ${match.match} was cut off`
      : `Match ${match.match} cannot be shown`;
    container.replaceChildren(
      emptyState(title, match.live ? "It has no result, and is played again." : error.message),
    );
    markSeen(match.match);
    await pause(RESULT_SHOWN_MS, outer);
  } finally {
    over.abort();
  }
}
