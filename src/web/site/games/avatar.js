// A player's face in Mafia: its initial, and the number that ends its name.

import { h, seatColour } from "../dom.js";

/** @param {string} name @param {number} seat */
export function avatar(name, seat) {
  const letters = name[0].toUpperCase() + (name.match(/\d{1,2}$/)?.[0] ?? "");
  const face = h("i", { class: "avatar", title: name }, h("span", `of-${letters.length}`, letters));
  face.style.background = `color-mix(in srgb, ${seatColour(seat)} 55%, black)`;
  return face;
}
