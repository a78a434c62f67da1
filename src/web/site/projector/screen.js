// Shows one match on the projector, until it ends or another live match has its turn.

import { get, pause, Refusal } from "../api.js";
import { badge, emptyState, h } from "../dom.js";
import { refreshNow } from "../live.js";
import { followMatch } from "../match-feed.js";
import { isAborted, matchHeading } from "../match-heading.js";
import { decisionNotice, entrantOf } from "../tournament/decision.js";
import { roundName } from "../tournament/formatting.js";
import { getWholeReport } from "../tournament/reports.js";
import { lastSeen, latestMatches, LIVE_CHECK_MS, markSeen, stillLive } from "./playlist.js";

/** A longer replay is sped up to fit, and a live match gives way to another after this long. */
const MATCH_SECONDS = 30;
const RESULT_SHOWN_MS = 3000;

/** @param {Match} match @param {Tournament} report with the fixtures of one of its players */
function roundOf(match, report) {
  const fixture =
    report.fixtures.find((fixture) => fixture.match === match.match) ??
    report.fixtures.find(({ state }) => state === "playing");
  return fixture?.round;
}

export class ProjectorScreen {
  /** It is empty between matches. */
  element = h("section", "show");
  /** Of the match that is shown. @type {number | undefined} */
  round;

  /** @param {string} name the tournament's */
  constructor(name) {
    this.name = name;
  }

  clear() {
    this.element.replaceChildren();
    this.round = undefined;
    refreshNow();
  }

  /**
   * Resolves once the result has been on the screen for `RESULT_SHOWN_MS`.
   * @param {Match} chosen
   * @param {AbortSignal} signal
   */
  async #playToEnd(chosen, signal) {
    const report = await getWholeReport(this.name, { player: entrantOf(chosen) }, signal);
    const round = roundOf(chosen, report);
    let wasSeenLive = false;
    /** @param {Match} match @param {HTMLElement} stage */
    const layOut = (match, stage) => {
      wasSeenLive ||= Boolean(match.live && !match.hidden);
      const replay = !wasSeenLive && !match.live && badge("replay");
      const label = h("p", "billing", round && roundName(report, round), replay);
      const heading = matchHeading(match);
      if (isAborted(match)) heading.append(decisionNotice(match, report) ?? "");
      this.element.classList.remove("is-told");
      this.element.replaceChildren(h("div", "spread", heading, label), stage);
      this.round = round;
      refreshNow();
    };
    /** @param {import("../playback.js").Playback} opened */
    function fitSpeed(opened) {
      // A match that ended just as it was chosen is in the standings already.
      if (!opened.live && chosen.match <= lastSeen() && !wasSeenLive) opened.seek(Infinity);
      const secondsLeft = (opened.total - opened.position) / opened.rate;
      opened.speed = Math.max(1, secondsLeft / MATCH_SECONDS);
    }
    const playback = await followMatch(chosen.match, layOut, fitSpeed, signal);
    while (playback && !playback.hasEnded) await pause(100, signal);
    // A game's own viewer does not say when its replay is over.
    if (this.element.querySelector(":is(.has-own-viewer, .has-one-frame) iframe:not([hidden])"))
      await pause(1000 * MATCH_SECONDS, signal);
    this.element.classList.add("is-told");
    markSeen(chosen.match);
    await pause(RESULT_SHOWN_MS, signal);
  }

  /**
   * Resolves when another live match should replace this one. A replay is never replaced.
   * @param {Match} shown
   * @param {AbortSignal} signal
   */
  async #untilDisplaced(shown, signal) {
    await pause(1000 * MATCH_SECONDS, signal);
    for (;;) {
      const live = shown.live ? await latestMatches(this.name, true, signal) : [];
      const lasting = live.length > 0 ? await stillLive(this.name, live, signal) : [];
      if (lasting.length > 1 && lasting.some(({ match }) => match === shown.match)) return;
      await pause(LIVE_CHECK_MS, signal);
    }
  }

  /**
   * @param {Match} shown
   * @param {AbortSignal} signal
   * @throws {Refusal} if a crash has cut the match off
   */
  async #untilVoided(shown, signal) {
    for (;;) {
      /** @type {Match} */
      const match = await get(`matches/${shown.match}`, signal);
      if (match.void) return { title: "was voided", text: "It does not count." };
      await pause(LIVE_CHECK_MS, signal);
    }
  }

  /** @param {Match} match @param {AbortSignal} outer */
  async show(match, outer) {
    const over = new AbortController();
    const signal = AbortSignal.any([outer, over.signal]);
    markSeen(match.match - 1);
    /** @param {unknown} error */
    function explain(error) {
      if (!(error instanceof Refusal)) throw error;
      return match.live
        ? { title: "was cut off", text: "It has no result, and is played again." }
        : { title: "cannot be shown", text: error.message };
    }
    const mishap = await Promise.race([
      this.#playToEnd(match, signal),
      this.#untilDisplaced(match, signal),
      this.#untilVoided(match, signal),
    ])
      .catch(explain)
      .finally(() => over.abort());
    if (!mishap) return;
    this.clear();
    this.element.append(emptyState(`Match ${match.match} ${mishap.title}`, mishap.text));
    markSeen(match.match);
    await pause(RESULT_SHOWN_MS, outer);
  }
}
