// Unpacks the frames of a battle in a one-file replay. The server's `games/tankode/packing.rs`
// describes the format.

/** @typedef {ReturnType<typeof deltaDecoder>} Decoder */

const NUMBERS_OF_A_TANK = 8;

/**
 * Returns a function that reads the next zigzag-encoded varint.
 * @param {Uint8Array} bytes
 */
function numberReader(bytes) {
  let index = 0;
  return () => {
    let zigzag = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes[index++];
      zigzag |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return (zigzag >>> 1) ^ -(zigzag & 1);
    }
  };
}

/**
 * Decodes second differences: each call takes the change in the step, and returns the next value.
 * @param {number} value
 */
function deltaDecoder(value) {
  let step = 0;
  return (/** @type {number} */ change) => {
    step += change;
    value += step;
    return value;
  };
}

/** @param {{bullets: number[][]}[]} frames @param {() => number} read */
function readBullets(frames, read) {
  /** @type {{x: Decoder, y: Decoder, charge: number, owner: number}[]} */
  let bulletsInFlight = [];
  for (const frame of frames) {
    const ended = Array.from({ length: read() }, read);
    bulletsInFlight = bulletsInFlight.filter((_, index) => !ended.includes(index));
    frame.bullets = bulletsInFlight.map(({ x, y, charge, owner }) => [
      x(read()),
      y(read()),
      charge,
      owner,
    ]);
    for (let left = read(); left > 0; left--) {
      const [x, y, charge, owner] = Array.from({ length: 4 }, read);
      frame.bullets.push([x, y, charge, owner]);
      bulletsInFlight.push({ x: deltaDecoder(x), y: deltaDecoder(y), charge, owner });
    }
  }
}

/**
 * Without `lines`, a tank's row ends after its numbers.
 * @param {Uint8Array} picture
 * @param {Uint8Array | null} lines
 */
export function unpackBattle(picture, lines) {
  const text = new TextDecoder();
  const newline = picture.indexOf(10);
  /** @type {{tanks: (number | string)[][], bullets: number[][]}[]} */
  const frames = JSON.parse(text.decode(picture.subarray(0, newline)));
  const read = numberReader(picture.subarray(newline + 1));
  const seats = read();
  for (const frame of frames) frame.tanks = Array.from({ length: seats }, () => []);
  for (let column = 0; column < NUMBERS_OF_A_TANK; column++) {
    for (let seat = 0; seat < seats; seat++) {
      const advance = deltaDecoder(0);
      for (const { tanks } of frames) tanks[seat].push(advance(read()));
    }
  }
  readBullets(frames, read);
  /** What each seat read, and then what it sent. @type {string[][]} */
  const columns = lines ? JSON.parse(text.decode(lines)) : [];
  for (const [column, texts] of columns.entries()) {
    for (const [index, line] of texts.entries())
      frames[index].tanks[Math.floor(column / 2)].push(line);
  }
  return frames;
}
