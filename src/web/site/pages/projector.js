// The projector page: a tournament's matches one after another, beside standings that count only
// the matches shown so far.

import { pause, Refusal } from "../api.js";
import { capitalised, emptyState, h } from "../dom.js";
import { keepFresh } from "../live.js";
import { setQueryParams } from "../query-params.js";
import { interlude, INTERLUDE_QUERY } from "../projector/interlude.js";
import { leaderboard, leaderboardQuery } from "../projector/leaderboard.js";
import { lastSeen, nextMatches, skipToPresent } from "../projector/playlist.js";
import { ProjectorScreen } from "../projector/screen.js";
import { getReport } from "../tournament/reports.js";

const IDLE_MS = 1000;
const BRACKET_SHOWN_MS = 4000;

class Projector {
  /** The matches that are being shown one after another. @type {Match[]} */
  run = [];
  /**
   * Counts only the matches shown so far. It is `null` until the tournament is created.
   * @type {Tournament | null}
   */
  tournament = null;
  /** Takes the match off the screen. */
  interruption = new AbortController();

  /** @param {string} name @param {AbortSignal} signal */
  constructor(name, signal) {
    this.name = name;
    this.signal = signal;
    this.screen = new ProjectorScreen(name);
  }

  async draw() {
    try {
      this.tournament = await getReport(
        this.name,
        {
          ...leaderboardQuery(this.tournament?.totals.rows ?? 0),
          ...INTERLUDE_QUERY,
          before: lastSeen() + 1,
          limit: 1,
        },
        this.signal,
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.tournament = null;
      const advice =
        error.status === 401
          ? "A projector shows only what is public. This page begins by itself once the organiser publishes this gauntlet."
          : `${capitalised(error.message)}. This page begins by itself once it is created.`;
      return [h("section", "awaited", emptyState("Waiting for the tournament", advice))];
    }
    const { voided } = this.tournament;
    const replays = this.run.filter(
      ({ match, live }) => !live && match > lastSeen() && !voided.includes(match),
    );
    return [
      h(
        "section",
        { class: "leaderboard", "data-key": "leaderboard" },
        ...leaderboard(this.tournament, { round: this.screen.round, replays: replays.length }),
        this.button(this.tournament),
      ),
      h("section", { class: "interlude", "data-key": "interlude" }, interlude(this.tournament)),
    ];
  }

  /** @param {Tournament} tournament */
  button({ held_back: heldBack, totals, sealed }) {
    if (sealed || (heldBack === 0 && totals.played === 0)) return null;
    const button = h(
      "button",
      "more",
      heldBack > 0 ? "Skip to the present" : "Replay the latest matches",
    );
    button.onclick = async () => {
      if (heldBack > 0) await skipToPresent(this.name, this.signal);
      else setQueryParams({ seen: "" });
      this.interruption.abort();
    };
    return button;
  }

  async showMatches() {
    let previous = 0;
    for (;;) {
      this.interruption = new AbortController();
      const signal = AbortSignal.any([this.signal, this.interruption.signal]);
      try {
        this.run = this.tournament ? await nextMatches(this.tournament, previous, signal) : [];
        for (const match of this.run) {
          if (this.tournament?.voided.includes(match.match)) continue;
          previous = match.match;
          await this.screen.show(match, signal);
          if (this.tournament?.format !== "knockout") continue;
          this.screen.clear();
          await pause(BRACKET_SHOWN_MS, signal);
        }
        if (this.run.length > 0) continue;
        if (this.screen.element.hasChildNodes()) this.screen.clear();
        await pause(IDLE_MS, signal);
      } catch (error) {
        if (this.signal.aborted || !signal.aborted) throw error;
        this.run = [];
        this.screen.clear();
      }
    }
  }
}

/** @type {Page} */
export async function projector(main, name, signal) {
  const view = new Projector(name, signal);
  const panels = h("div", "panels");
  main.replaceChildren(panels, view.screen.element);
  await Promise.all([keepFresh(panels, () => view.draw(), signal), view.showMatches()]);
}
