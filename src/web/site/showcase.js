// A game in motion, as a part of a page: live matches, replays or an exhibition, one after another.

import { get, pause, Refusal } from "./api.js";
import { badge, capitalised, h, update } from "./dom.js";
import { followMatch } from "./match-feed.js";
import { Playback } from "./playback.js";
import { viewerFor } from "./viewers.js";
import { button } from "./widgets.js";

/** A match that is longer has its turn cut short. */
const TURN_MS = 40_000;
const END_SHOWN_MS = 2500;
const SKIPPED_FRAMES = 6;
const TICK_MS = 250;
const NOTHING_TO_SHOW_MS = 3000;

/** @typedef {{match: Match} | {exhibition: string}} Act `exhibition` names a built-in game. */

/**
 * Whether a match is likely to be worth a look. One played by hand may stand still for minutes.
 * @param {Match} match
 */
export const isWatchable = (match) =>
  match.has_frames &&
  !match.hidden &&
  !match.sealed &&
  !match.void &&
  !match.results?.includes("aborted") &&
  !match.faults?.some(Boolean) &&
  (!match.live || ["public", "tournament"].includes(match.venue));

/** @param {Match} match */
const playersText = ({ players }) =>
  players.length <= 2 ? players.join(" vs ") : `${players.length} players`;

export class Showcase {
  #caption = h("figcaption", "spread");
  #stage = h("div", "screen");
  element = h("figure", "showcase", this.#stage, this.#caption);
  #isPaused = matchMedia("(prefers-reduced-motion)").matches;
  /** @type {Playback | undefined} */
  #playback;
  /** @type {() => import("./dom.js").Child} */
  #describe = () => null;

  #drawCaption() {
    const toggle = button(
      this.#isPaused ? "Play" : "Pause",
      () => {
        this.#isPaused = !this.#isPaused;
        this.#playback?.setPlaying(!this.#isPaused);
        this.#drawCaption();
      },
      { kind: "small" },
    );
    update(this.#caption, this.#describe(), toggle);
  }

  /** @param {Playback} playback @param {HTMLElement} stage @param {() => Node} describe */
  #present(playback, stage, describe) {
    this.#playback = playback;
    this.#describe = describe;
    playback.takesKeys = false;
    // A board begins empty, and fills slowly.
    if (playback.position === 0 && !playback.viewer.isSeekable)
      playback.position = Math.min(SKIPPED_FRAMES, Math.floor(playback.last / 3));
    playback.setPlaying(!this.#isPaused);
    this.#stage.replaceChildren(stage);
    this.element.hidden = false;
    this.#drawCaption();
  }

  /** @param {string} game @param {AbortSignal} signal */
  async #openExhibition(game, signal) {
    /** @type {{players: string[], page: FramePage}} */
    const { players, page } = await get(`games/${game}/exhibition`, signal);
    const match = /** @type {Match} */ ({ game, players });
    const playback = new Playback(match, viewerFor(game, null), page, signal);
    const describe = () =>
      h(
        "span",
        {},
        h("a", { class: "figure", href: `#/game/${game}` }, capitalised(game)),
        h("span", "muted", " · an exhibition by house bots"),
      );
    this.#present(playback, playback.element, describe);
  }

  /** @param {Match} chosen @param {AbortSignal} signal */
  async #openMatch(chosen, signal) {
    let [match, container] = [chosen, /** @type {HTMLElement} */ (h("div"))];
    const describe = () =>
      h(
        "span",
        {},
        badge(match.live ? "live" : "replay"),
        " ",
        h("a", { class: "figure", href: `#/match/${match.match}` }, playersText(match)),
        h("span", "muted", ` · ${match.tournament ?? capitalised(match.game)}`),
      );
    await followMatch(
      chosen.match,
      (latest, stage) => ([match, container] = [latest, stage]),
      (playback) => this.#present(playback, container, describe),
      signal,
    );
  }

  /** @param {AbortSignal} signal */
  async #untilTurnEnds(signal) {
    for (let shownMs = 0; shownMs < TURN_MS && !this.#playback?.hasEnded;) {
      await pause(TICK_MS, signal);
      if (!this.#isPaused && !document.hidden) shownMs += TICK_MS;
    }
    do await pause(END_SHOWN_MS, signal);
    while (this.#isPaused || document.hidden);
  }

  /** @param {Act} act @param {AbortSignal} outer */
  async #show(act, outer) {
    const over = new AbortController();
    const signal = AbortSignal.any([outer, over.signal]);
    this.#playback = undefined;
    const opening =
      "match" in act
        ? this.#openMatch(act.match, signal)
        : this.#openExhibition(act.exhibition, signal);
    const turn = this.#untilTurnEnds(signal);
    try {
      // The replay may no longer be kept.
      await Promise.race([opening.then(() => this.#playback && turn), turn]);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    } finally {
      over.abort();
    }
  }

  /**
   * @param {(turn: number) => Promise<Act | undefined>} choose
   * @param {AbortSignal} signal
   */
  async run(choose, signal) {
    for (let turn = 0; ; turn++) {
      const act = await choose(turn);
      this.#playback = undefined;
      if (act) await this.#show(act, signal);
      else this.element.hidden = true;
      if (!this.#playback) await pause(NOTHING_TO_SHOW_MS, signal);
    }
  }
}
