// Plays a match's frames through its game's viewer, with the controls that all games share.

import { h, svg, update } from "./dom.js";
import { FrameStore } from "./frame-store.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const ICONS = {
  start: "M5 5h2v14H5zM19 5v14L8 12z",
  back: "M16 5l-8 7 8 7v-3l-4.500-4L16 8z",
  play: "M7 4v16l13-8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  forward: "M8 5l8 7-8 7v-3l4.500-4L8 8z",
  end: "M17 5h2v14h-2zM5 5v14l11-7z",
};

/** @param {keyof ICONS} name */
const icon = (name) =>
  svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/**
 * Whether the key belongs to the browser or to the focused element.
 * @param {KeyboardEvent} event
 */
function isKeyTaken({ key, altKey, ctrlKey, metaKey }) {
  const focused = document.activeElement;
  if (altKey || ctrlKey || metaKey) return true;
  if (!focused) return false;
  if (focused.closest("dialog, textarea, input:not([type=range], [type=checkbox])")) return true;
  if (key === " ") return focused.matches("button, a, summary, [type=checkbox]");
  const scrollsLog = ["ArrowUp", "ArrowDown", "Home", "End"].includes(key);
  return scrollsLog && focused.matches(".log:focus-visible");
}

export class Playback {
  /** @type {FaultReport[]} */
  faults = [];
  /** The seat that the user has chosen, in a viewer that shows one. */
  seat = 0;
  isFetching = false;
  speed = 1;
  playing = false;
  /** The frame shown, with the fraction that has passed towards the next. */
  position = 0;
  shown = -1;
  /** Whether it keeps up with a live match, as it does until the user goes back in it. */
  isFollowing = true;
  /** A playback that is only a part of its page leaves the keys alone. */
  takesKeys = true;
  /** @type {((seat: number) => void) | undefined} */
  openTranscript;
  /** Called when the user plays on from a frame. */
  onplay = () => {};
  /**
   * Called when the user stops at a frame.
   * @type {(frame: number) => void}
   */
  onstop = () => {};
  /** @type {(seat: number) => void} */
  onseat = () => {};

  /**
   * @param {Match} match
   * @param {Viewer<unknown, unknown>} viewer
   * @param {FramePage} page any page of the match's frames
   * @param {AbortSignal} signal
   * @param {(from: number) => Promise<FramePage>} [fetchPage] gives those that do not come through
   *   `add`
   */
  constructor(match, viewer, page, signal, fetchPage) {
    this.players = match.players;
    this.live = page.live;
    this.viewer = viewer;
    this.rate = viewer.rate;
    this.fetchPage = fetchPage;
    this.store = new FrameStore(viewer.isSeekable ?? false);
    /** @type {Stage} */
    this.stage = viewer.mount(match, page.scene, this.frames, this);
    this.playButton = this.button("play", "Play or pause (space)", () => this.toggle());
    this.scrubber = h("input", { type: "range", "aria-label": "Moment" });
    this.scrubber.oninput = () => this.seek(this.scrubber.valueAsNumber);
    this.speeds = h(
      "select",
      { "aria-label": "Speed (up and down)" },
      SPEEDS.map((speed) => h("option", { value: speed }, `${speed}×`)),
    );
    this.speeds.onchange = () => this.setSpeed(Number(this.speeds.value));
    this.marks = h("div", "moments");
    this.errorNotice = h("p", { class: "notice", role: "status", hidden: "" });
    this.caption = h("output", "caption");
    this.element = h("section", "playback", this.stage.element, this.errorNotice, this.controls());
    this.element.classList.toggle("has-one-frame", !page.live && page.total === 1);
    // A mouse click drops the focus, so that Space toggles playback and does not press the button.
    this.element.addEventListener("click", ({ detail, target }) => {
      if (detail > 0 && target instanceof Element && !target.closest("select")) {
        setTimeout(() => {
          if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
        });
      }
    });
    this.setSpeed(1);
    this.add(page);
    addEventListener("keydown", (event) => this.handleKey(event), { signal });
    this.animate(performance.now(), signal);
  }

  get frames() {
    return this.store.frames;
  }

  get first() {
    return this.store.first;
  }

  get total() {
    return this.store.total;
  }

  /** The last frame that can be gone to. */
  get last() {
    return (this.fetchPage ? this.total : this.frames.length) - 1;
  }

  /** The oldest frame that still counts as the present of a live match. */
  get present() {
    return this.last - Math.max(1, 2 * this.rate);
  }

  get hasEnded() {
    return !this.live && this.shown === this.total - 1;
  }

  /** @param {FramePage} page */
  add(page) {
    this.store.evictFarFrom(this.wantedFrame(), this.live);
    this.store.add(page);
    this.faults = page.faults ?? [];
    this.scrubber.min = String(this.first);
    this.scrubber.max = String(this.total - 1);
    this.drawMarks(page.exits ?? []);
    if (this.live && this.playing && this.isFollowing)
      this.position = Math.max(this.position, this.present);
    // The first drawing waits, so that the caller can still set the starting position.
    if (this.shown < 0) requestAnimationFrame(() => this.draw());
    else this.redraw();
  }

  /** No more frames will come. */
  cutOff() {
    this.live = false;
    this.fetchPage = undefined;
    this.store.cutOff();
    this.scrubber.min = String(this.first);
    this.redraw();
  }

  /** @param {number} seat */
  chooseSeat(seat) {
    if (!this.players[seat]) return;
    this.seat = seat;
    this.redraw();
    this.onseat(seat);
  }

  /** @param {Exit[]} exits */
  drawMarks(exits) {
    /** @param {string} kind @param {number} seat @param {number} frame @param {string} what */
    const mark = (kind, seat, frame, what) => {
      const label = `${this.players[seat]}: ${what}`;
      const button = h("button", {
        class: kind,
        title: label,
        "aria-label": label,
        "data-key": seat,
      });
      button.style.left = `${(100 * (frame - this.first)) / Math.max(1, this.total - 1 - this.first)}%`;
      button.onclick = () => this.showSeat(seat, frame);
      return frame >= this.first && button;
    };
    update(
      this.marks,
      exits.map(({ seat, frame, reason }) =>
        mark("at-exit", seat, this.viewer.showsLines ? Math.max(0, frame - 1) : frame, reason),
      ),
      this.faults.map(({ seat, frame, fault, when }) =>
        mark("at-fault", seat, frame, `${fault} ${when}`),
      ),
    );
  }

  /** @param {number} seat @param {number} frame */
  showSeat(seat, frame) {
    this.seek(frame);
    this.chooseSeat(seat);
  }

  async fetchMissing() {
    const index = this.wantedFrame();
    if (!this.fetchPage || this.isFetching) return;
    const from = this.store.missing(index);
    if (from === undefined) return;
    this.isFetching = true;
    try {
      const page = await this.fetchPage(from);
      this.isFetching = false;
      this.add(page);
    } catch (error) {
      this.errorNotice.textContent = `No more frames can be shown: ${error instanceof Error ? error.message : error}.`;
      this.errorNotice.hidden = false;
    }
  }

  /**
   * Stops at a frame.
   * @param {number} frame
   */
  seek(frame) {
    this.position = Math.max(this.first, Math.min(this.total - 1, frame));
    this.isFollowing = this.position >= this.present;
    this.setPlaying(false);
    this.draw();
    this.onstop(this.position);
  }

  toggle() {
    if (this.playing) {
      this.seek(this.shown);
      return;
    }
    if (this.hasEnded) this.position = this.first;
    this.setPlaying(true);
    this.onplay();
  }

  /** @param {boolean} playing */
  setPlaying(playing) {
    this.playing = playing;
    this.playButton.replaceChildren(icon(playing ? "pause" : "play"));
  }

  /** @param {number | undefined} speed */
  setSpeed(speed) {
    this.speed = speed ?? this.speed;
    this.speeds.value = String(this.speed);
  }

  /** @param {keyof ICONS} name @param {string} label @param {() => void} action */
  button(name, label, action) {
    const button = h("button", { class: name, title: label, "aria-label": label }, icon(name));
    button.onclick = action;
    return button;
  }

  controls() {
    const buttons = [
      this.button("start", "Start (Home)", () => this.seek(0)),
      this.button("back", "Step back (left; with Shift, further)", () => this.seek(this.shown - 1)),
      this.playButton,
      this.button("forward", "Step on (right; with Shift, further)", () =>
        this.seek(this.shown + 1),
      ),
      this.button("end", "End (End)", () => this.seek(Infinity)),
    ];
    const timeline = h("div", "timeline", this.scrubber, this.marks);
    return h(
      "div",
      "controls card",
      h("div", "buttons", buttons),
      timeline,
      this.caption,
      this.speeds,
    );
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    const step = event.shiftKey ? Math.max(5, this.rate) : 1;
    /** @type {Record<string, () => void>} */
    const keys = {
      " ": () => this.toggle(),
      ArrowLeft: () => this.seek(this.shown - step),
      ArrowRight: () => this.seek(this.shown + step),
      ArrowUp: () => this.setSpeed(SPEEDS.find((speed) => speed > this.speed)),
      ArrowDown: () => this.setSpeed(SPEEDS.findLast((speed) => speed < this.speed)),
      Home: () => this.seek(0),
      End: () => this.seek(Infinity),
    };
    if (!this.takesKeys || isKeyTaken(event) || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  }

  /** @param {number} then @param {AbortSignal} signal */
  animate(then, signal) {
    requestAnimationFrame((now) => {
      if (signal.aborted) return;
      if (this.playing && this.position < this.last && this.store.has(this.wantedFrame())) {
        const seconds = Math.min(0.25, Math.max(0, now - then) / 1000);
        this.position = Math.min(this.last, this.position + seconds * this.rate * this.speed);
        this.draw();
      }
      if (this.playing && this.hasEnded) this.setPlaying(false);
      this.animate(now, signal);
    });
  }

  wantedFrame() {
    return Math.max(this.first, Math.min(this.last, Math.floor(this.position)));
  }

  /** Draws the current frame again, after a change such as another chosen seat. */
  redraw() {
    this.draw(true);
  }

  draw(isForced = false) {
    const index = this.wantedFrame();
    this.fetchMissing();
    this.scrubber.value = String(index);
    this.element.classList.toggle("fetching", !this.store.has(index));
    if (!this.store.has(index) || (index === this.shown && !isForced)) return;
    this.position = Math.max(this.position, index);
    this.caption.value = this.stage.draw(index, this.shown >= 0 && index === this.shown + 1);
    this.shown = index;
    this.element.classList.toggle("ended", this.hasEnded);
  }
}
