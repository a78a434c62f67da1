// The loaded frames of a match. A long battle's frames are fetched on demand, and evicted later.

/** The server's page size. Using it makes all visitors ask for the same pages. */
const PAGE_FRAMES = 1200;
/** To each side of the visitor's. A live match keeps more, since a crash would take them all. */
const PAGES_KEPT = { stored: 2, live: 10 };

/**
 * The start of the page that has a frame.
 * @param {number} frame
 */
export const pageStart = (frame) => frame - (frame % PAGE_FRAMES);

export class FrameStore {
  /** A sparse array, with holes where frames are not loaded. @type {unknown[]} */
  frames = [];
  /** The earliest frame that can be shown. */
  first = 0;
  total = 0;

  /** @param {boolean} isSeekable whether a frame can be drawn without those before it */
  constructor(isSeekable) {
    this.isSeekable = isSeekable;
  }

  /** @param {FramePage} page */
  add(page) {
    // A live match may have run on past what the server keeps of it.
    if (page.live && !this.isSeekable && page.from > this.frames.length) this.first = page.from;
    for (const [offset, frame] of page.frames.entries()) this.frames[page.from + offset] = frame;
    this.total = page.total;
  }

  /** Nothing more can be fetched, so only the unbroken run of frames at the end is left. */
  cutOff() {
    this.total = this.frames.length;
    this.first = this.frames.findLastIndex((frame) => frame === undefined) + 1;
  }

  /** @param {number} frame */
  has(frame) {
    return this.frames[frame] !== undefined;
  }

  /**
   * The next frame to fetch for a visitor who is at `position`, if any.
   * @param {number} position
   */
  missing(position) {
    if (!this.isSeekable) return this.frames.length < this.total ? this.frames.length : undefined;
    const start = pageStart(position);
    if (!this.has(position)) return this.has(start) ? this.firstHole(start) : start;
    const hole = this.firstHole(position);
    return hole < Math.min(this.total, start + 2 * PAGE_FRAMES) ? hole : undefined;
  }

  /** @param {number} from */
  firstHole(from) {
    let frame = from;
    while (this.has(frame)) frame++;
    return frame;
  }

  /** @param {number} position @param {boolean} isLive */
  evictFarFrom(position, isLive) {
    if (!this.isSeekable) return;
    const reach = PAGE_FRAMES * PAGES_KEPT[isLive ? "live" : "stored"];
    const start = pageStart(position);
    const end = isLive ? this.frames.length - PAGE_FRAMES : this.frames.length;
    for (let frame = 0; frame < end; frame++)
      if (frame < start - reach || frame >= start + PAGE_FRAMES + reach) delete this.frames[frame];
  }
}
