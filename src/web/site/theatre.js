// Plays a match's frames through its game's viewer, with the controls that all games share.

import { badge, capitalised, h, svg } from "./dom.js";
import { viewers } from "./viewers.js";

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
const icon = (name) => svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** @param {Match} match @param {(name: string) => Node | string} nameOf */
export function matchHeading(match, nameOf = (name) => name) {
  const names = match.players.flatMap((name, seat) => [seat > 0 && h("span", "muted", " vs "), nameOf(name)]);
  const title = match.players.length > 3 ? [`${capitalised(match.game)}, ${match.players.length} players`] : names;
  return h(
    "div",
    "heading",
    h(
      "p",
      "eyebrow",
      `${match.game} · match ${match.match}`,
      match.tournament && ` · ${match.tournament}`,
      match.live && badge("live"),
      match.rated && badge("rated"),
      match.void && badge("void"),
    ),
    h("h1", {}, title),
    match.text && h("p", "result muted", match.text),
  );
}

export class Theatre {
  /** @type {unknown[]} */
  frames = [];
  speed = 1;
  playing = false;
  /** The frame shown, with the fraction that has passed towards the next. */
  position = 0;
  shown = -1;
  /**
   * Called when the user stops at a frame.
   * @type {(frame: number) => void}
   */
  onrest = () => {};

  /** @param {Match} match @param {FramePage} page @param {AbortSignal} signal */
  constructor(match, page, signal) {
    this.first = page.from;
    this.total = page.total;
    this.live = page.live;
    this.rate = viewers[match.game].rate;
    this.stage = viewers[match.game].mount(match, page.scene, this.frames);
    this.toggler = this.button("play", "Play or pause (space)", () => this.toggle());
    this.scrubber = h("input", { type: "range", min: this.first, "aria-label": "Moment" });
    this.scrubber.oninput = () => this.seek(this.scrubber.valueAsNumber);
    this.speeds = h(
      "select",
      { "aria-label": "Speed (up and down)" },
      SPEEDS.map((speed) => h("option", { value: speed }, `${speed}×`)),
    );
    this.speeds.onchange = () => this.setSpeed(Number(this.speeds.value));
    this.caption = h("output", "caption");
    this.element = h("section", "theatre", this.stage.element, this.controls());
    // After a click of the mouse, Space is still for playing.
    this.element.addEventListener("click", ({ detail, target }) => {
      if (detail > 0 && target instanceof Element && !target.closest("select")) {
        setTimeout(() => document.activeElement instanceof HTMLElement && document.activeElement.blur());
      }
    });
    this.setSpeed(1);
    this.add(page);
    addEventListener("keydown", (event) => this.press(event), { signal });
    this.animate(performance.now(), signal);
  }

  /** The last frame that has arrived. */
  get last() {
    return this.frames.length - 1;
  }

  get hasEnded() {
    return !this.live && this.shown === this.total - 1;
  }

  /** @param {FramePage} page */
  add(page) {
    // A live match may have run on past what the server keeps of it.
    if (page.from > this.frames.length) this.scrubber.min = String((this.first = page.from));
    page.frames.forEach((frame, offset) => (this.frames[page.from + offset] = frame));
    this.total = page.total;
    this.scrubber.max = String(page.total - 1);
    if (this.live && this.playing) this.position = Math.max(this.position, this.last - Math.max(1, 2 * this.rate));
    this.draw();
  }

  /** Stops at a frame. @param {number} frame */
  seek(frame) {
    this.position = Math.max(this.first, Math.min(this.total - 1, frame));
    this.setPlaying(false);
    this.draw();
    this.onrest(this.position);
  }

  toggle() {
    if (this.playing) return this.seek(this.shown);
    if (this.hasEnded) this.position = this.first;
    this.setPlaying(true);
  }

  /** @param {boolean} playing */
  setPlaying(playing) {
    this.playing = playing;
    this.toggler.replaceChildren(icon(playing ? "pause" : "play"));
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
      this.toggler,
      this.button("forward", "Step on (right; with Shift, further)", () => this.seek(this.shown + 1)),
      this.button("end", "End (End)", () => this.seek(Infinity)),
    ];
    return h("div", "controls card", h("div", "buttons", buttons), this.scrubber, this.caption, this.speeds);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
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
    const isTaken =
      event.altKey ||
      event.ctrlKey ||
      event.metaKey ||
      (event.key === " " && document.activeElement?.matches("button, a, [type=checkbox]"));
    if (isTaken || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  }

  /** @param {number} then @param {AbortSignal} signal */
  animate(then, signal) {
    requestAnimationFrame((now) => {
      if (signal.aborted) return;
      if (this.playing && this.position < this.last) {
        const seconds = Math.min(0.25, Math.max(0, now - then) / 1000);
        this.position = Math.min(this.last, this.position + seconds * this.rate * this.speed);
        this.draw();
      }
      if (this.playing && this.hasEnded) this.setPlaying(false);
      this.animate(now, signal);
    });
  }

  draw() {
    const index = Math.max(this.first, Math.min(this.last, Math.floor(this.position)));
    if (index === this.shown || index > this.last) return;
    this.position = Math.max(this.position, index);
    this.caption.value = this.stage.draw(index, index === this.shown + 1);
    this.shown = index;
    this.scrubber.value = String(index);
    this.element.classList.toggle("ended", this.hasEnded);
  }
}
