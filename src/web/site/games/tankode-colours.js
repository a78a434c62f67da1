// Tanks choose their own colours, and copies of one bot would all look the same.

/** @param {string} colour as `#rrggbb` */
function hueOf(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
}

/** @param {number[]} taken */
function freestHue(taken) {
  /** @param {number} hue */
  const room = (hue) =>
    Math.min(...taken.map((other) => Math.abs(((hue - other + 540) % 360) - 180)));
  const hues = Array.from({ length: 72 }, (_, step) => 5 * step);
  return hues.reduce((best, hue) => (room(hue) > room(best) ? hue : best));
}

/**
 * Each tank's body, track, turret, bullet, radar and scan. One whose body has the colour of an
 * earlier tank's, or that never gave its colours, gets a hue that no other has.
 * @param {({colours: string[]} | null)[]} tanks
 */
export function distinctColours(tanks) {
  const bodies = tanks.map((tank) => tank?.colours[0]);
  const taken = bodies.flatMap((body) => (body ? [(hueOf(body) + 360) % 360] : []));
  return tanks.map((tank, seat) => {
    if (tank && bodies.indexOf(tank.colours[0]) === seat) return tank.colours;
    const hue = freestHue(taken);
    taken.push(hue);
    return [55, 26, 84, 72, 100, 55].map((lightness) => `hsl(${hue} 75% ${lightness}%)`);
  });
}
