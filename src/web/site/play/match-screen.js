// During and after a match: its heading, its result, and the game's controls.

import { get, pause, Refusal } from "../api.js";
import { capitalised, h, update } from "../dom.js";
import { resultText } from "../viewers.js";
import { button } from "../widgets.js";
import { controlsFor } from "./controls.js";
import { PublicFrames } from "./public-frames.js";
import { rematchRequest } from "./requests.js";
import { companyOf } from "./seat.js";
import { session } from "./session.js";
import { waitText } from "./waiting.js";

const RESULT_POLL_MS = 1000;
/** @type {Record<string, string>} */
const RESULT_TITLES = {
  win: "You won",
  loss: "You lost",
  draw: "A draw",
  aborted: "Aborted, with no result",
  unknown: "The match was lost with the server",
};
/** @type {Record<string, string>} */
const OUT_TITLES = {
  killed: "You were killed in the night",
  lynched: "You were lynched",
  destroyed: "Your tank is destroyed",
  resign: "You have resigned",
  timeout: "Your time ran out",
};

/**
 * The faults that the match's own sentence leaves out.
 * @param {Match} match
 */
const untoldFaults = ({ players, fault_details: details = [], text = "" }) =>
  players.flatMap((name, seat) => {
    const detail = details[seat];
    return detail && !text.includes(detail) ? `${name} ${detail}` : [];
  });

/**
 * What became of a match whose seat could not be resumed.
 * @param {SeatState} seat
 * @param {AbortSignal} signal
 * @returns {Promise<SeatResult>}
 */
async function fetchResult({ match: id, game, players, seat }, signal) {
  for (;;) {
    /** @type {Match | null} */
    const match = await get(`matches/${id}`, signal).catch((error) => {
      if (error instanceof Refusal) return null;
      throw error;
    });
    if (match?.game !== game || match.players.join() !== players.join())
      return {
        result: "unknown",
        reason: "",
        text: "The server no longer knows your seat, and has no record of this match. That happens when it restarts.",
      };
    const { results, reason = "", text = "" } = match;
    if (results) return { result: results[seat], reason, text, faults: untoldFaults(match) };
    await pause(RESULT_POLL_MS, signal);
  }
}

export class MatchScreen {
  head = h("div", "stack");
  isAboutToResign = false;
  /** The match as it is stored. @type {Match | undefined} */
  record;
  #closing = new AbortController();
  #following = new AbortController();

  /** @param {SeatState} seat @param {HTMLElement} talk @param {AbortSignal} pageSignal */
  constructor(seat, talk, pageSignal) {
    const frames = new PublicFrames();
    this.seat = seat;
    this.signal = AbortSignal.any([pageSignal, this.#closing.signal]);
    this.controls = controlsFor(seat.game).mount({
      seat,
      frames,
      talk,
      isPlaying: () => session.isSeated && !seat.out,
      answer: (line) => session.answer(line),
      command: (line) => session.command(line),
      signal: this.signal,
    });
    this.element = h("div", "stack at-table", this.head, this.controls.element);
    // A lost match has no frames to wait for.
    if (!seat.isLost)
      frames.follow(
        seat.match,
        () => this.#drawFrames(frames),
        AbortSignal.any([this.signal, this.#following.signal]),
      );
  }

  close() {
    this.#closing.abort();
  }

  /** @param {PublicFrames} frames */
  #drawFrames({ match }) {
    if (!match?.results) return this.controls.draw();
    this.record = match;
    this.draw();
  }

  async #recoverResult() {
    this.#following.abort();
    try {
      this.seat.ending ??= await fetchResult(this.seat, this.signal);
      session.save();
    } catch (error) {
      if (!this.signal.aborted) throw error;
    }
  }

  /** @param {boolean} isAboutTo */
  #setAboutToResign(isAboutTo) {
    this.isAboutToResign = isAboutTo;
    this.draw();
  }

  #actions() {
    const { seat } = this;
    const { canRematch, request } = session.state;
    const leave = button(seat.ending ? "New game" : "Leave", () => session.leaveMatch());
    if (session.wait) return [button("Stop waiting", () => session.stopWaiting())];
    if (seat.ending) {
      const company = companyOf(seat);
      const opponent = company.length === 1 ? company[0] : undefined;
      const again = canRematch ? rematchRequest(seat.game, opponent) : request;
      const mayAsk = again && (canRematch || again.isRepeatable);
      return [
        mayAsk &&
          button(canRematch ? "Rematch" : "Play again", () => session.ask(again), {
            kind: "primary",
          }),
        seat.ending.result !== "unknown" &&
          h("a", { class: "action", href: `#/match/${seat.match}` }, "Replay"),
        leave,
      ];
    }
    if (seat.out || seat.isLost) return [leave];
    if (!this.isAboutToResign) return [button("Resign", () => this.#setAboutToResign(true))];
    return [
      button("Play on", () => this.#setAboutToResign(false)),
      button("Yes, resign", () => session.command("@resign"), { kind: "danger" }),
    ];
  }

  #resultBanner() {
    const { game, ending, out, isLost } = this.seat;
    const { request } = session.state;
    /** @param {string} kind @param {string} title @param {string} text */
    const banner = (kind, title, text) =>
      h(
        "div",
        { class: `ending card ${kind}`, role: "status" },
        h("h2", {}, title),
        h("p", {}, text),
      );
    if (session.wait && request) return banner("", "Rematch", waitText(request, session.wait));
    if (ending) {
      const { result, reason, text } = ending;
      const faults = this.record ? untoldFaults(this.record) : (ending.faults ?? []);
      const told = resultText(this.record ?? { game, reason, text });
      return banner(result, RESULT_TITLES[result], [told, ...faults].join("; "));
    }
    if (isLost)
      return banner(
        "",
        "Your seat is gone",
        "The server has ended this session. Asking it for the result…",
      );
    if (!out) return null;
    const title = Object.hasOwn(OUT_TITLES, out) ? OUT_TITLES[out] : `You are out: ${out}`;
    return banner("", title, "The others play on, and you can watch to the end.");
  }

  draw() {
    const { game, match, players, seat, isLost } = this.seat;
    if (isLost && !this.#following.signal.aborted) this.#recoverResult();
    const title =
      players.length === 2
        ? `You against ${players[1 - seat]}`
        : `${capitalised(game)}, ${players.length} players`;
    const eyebrow = h(
      "p",
      "eyebrow",
      `${game} · match ${match} · you are `,
      h("span", "own-name", players[seat]),
    );
    update(
      this.head,
      h(
        "div",
        "spread wrapping",
        h("div", "heading", eyebrow, h("h1", {}, title)),
        h("div", "inline", this.#actions()),
      ),
      this.#resultBanner(),
    );
    this.controls.draw();
  }
}
