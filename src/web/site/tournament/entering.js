// How to enter a tournament that is open.

import { h } from "../dom.js";
import { adapterSteps, chosenName, enteringStep, nameField } from "../joining.js";
import { section } from "../parts.js";

/** @param {Overview} overview @param {TournamentSummary} tournament */
export function entering(overview, { name, game, hosted }) {
  const last = hosted
    ? {
        title: "Hand in",
        words: [game, "--submit", "DIR"],
        note: "This hands in the folder DIR. The server runs ./your-bot in it.",
      }
    : enteringStep({ name, game });
  return section(
    "Enter",
    h(
      "div",
      "card stack padded",
      hosted && h("a", { class: "more", href: `#/bot/${game}` }, "Hand in from the browser"),
      nameField("Guests cannot enter. Type a name to get your commands."),
      chosenName() && adapterSteps(overview, last),
    ),
  );
}
