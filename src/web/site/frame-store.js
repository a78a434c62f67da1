// The loaded frames of a match. A long battle's frames are fetched on demand, and evicted later.

/** The server's page size. Using it makes all visitors ask for the same pages. */
const PAGE_FRAMES = 1200;
/** A live match keeps more frames than a stored one, because they cannot be fetched again. */
const LIVE_FRAMES_KEPT = 10 * PAGE_FRAMES;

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
    if (page.live && page.from > this.frames.length) this.first = page.from;
    for (const [offset, frame] of page.frames.entries()) this.frames[page.from + offset] = frame;
    this.total = page.total;
    if (page.live && this.isSeekable) {
      this.first = Math.max(this.first, this.frames.length - LIVE_FRAMES_KEPT);
      this.keepOnly(this.first, Infinity);
    }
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

  /** @param {number} position */
  evictFarFrom(position) {
    const start = pageStart(position);
    if (this.isSeekable) this.keepOnly(start - 2 * PAGE_FRAMES, start + 3 * PAGE_FRAMES);
  }

  /** @param {number} from @param {number} until */
  keepOnly(from, until) {
    for (const frame of this.frames.keys())
      if (frame < from || frame >= until) delete this.frames[frame];
  }
}
