// The frames that any spectator gets of the visitor's match.

import { get, Refusal } from "../api.js";

const POLL_MS = 400;
/** Used while the seat's own lines show that more frames exist. */
const FAST_POLL_MS = 40;
/** This many of the last frames are fetched again after the match, when they include secrets. */
const FRAMES_REFETCHED_AT_END = 600;

export class PublicFrames {
  /** A battle that was joined late has a gap at its start. @type {unknown[]} */
  list = [];
  /** @type {unknown} */
  scene = null;
  /** @type {FaultReport[]} */
  faults = [];
  /** It is replaced once, when the match is over. @type {Match | null} */
  match = null;
  #wanted = 0;
  #isStale = false;
  #wake = () => {};

  /** Fetches once more, without waiting for the next poll. */
  refresh() {
    this.#isStale = true;
    this.#wake();
  }

  /**
   * Fetches at once, if there are fewer frames than this.
   * @param {number} count
   */
  expect(count) {
    if (count <= this.#wanted) return;
    this.#wanted = count;
    if (count > this.list.length) this.#wake();
  }

  /**
   * Goes on until the match is over and its last frame is in.
   * @param {number} id
   * @param {() => void} onFrames
   * @param {AbortSignal} signal
   */
  async follow(id, onFrames, signal) {
    while (!signal.aborted) {
      this.#isStale = false;
      try {
        const isComplete = await this.#fetch(id, signal);
        onFrames();
        if (isComplete) return;
      } catch (error) {
        if (signal.aborted) return;
        // The match is not listed yet, or is lost. The session reports a lost one.
        if (!(error instanceof Refusal)) throw error;
        this.#wanted = 0;
      }
      await new Promise((resolve) => {
        this.#wake = () => resolve(null);
        const isBehind = this.#isStale || this.list.length < this.#wanted;
        setTimeout(resolve, isBehind ? FAST_POLL_MS : POLL_MS);
      });
    }
  }

  /**
   * Says whether all the frames are in.
   * @param {number} id
   * @param {AbortSignal} signal
   */
  async #fetch(id, signal) {
    /** @type {(from: number) => Promise<FramePage>} */
    const getPage = (from) => get(`matches/${id}/frames?from=${from}`, signal);
    this.match ??= await get(`matches/${id}`, signal);
    let page = await getPage(this.list.length);
    if (page.live) {
      this.#add(page);
      return false;
    }
    /** @type {Match} */
    const match = await get(`matches/${id}`, signal);
    let from = Math.max(0, page.total - FRAMES_REFETCHED_AT_END);
    const pages = [];
    do {
      page = await getPage(from);
      pages.push(page);
      from = page.from + page.frames.length;
    } while (from < page.total);
    for (const stored of pages) this.#add(stored);
    this.match = match;
    return !match.live;
  }

  /** @param {FramePage} page */
  #add({ from, frames, scene, faults = [] }) {
    for (const [offset, frame] of frames.entries()) this.list[from + offset] = frame;
    this.scene = scene;
    this.faults = faults;
  }
}
