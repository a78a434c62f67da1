// How to enter a tournament that is open.

import { h } from "../dom.js";
import { adapterCommand, chosenName, copyableCommand, nameField } from "../joining.js";
import { section } from "../parts.js";

/** @param {Overview} overview @param {TournamentSummary} tournament */
export function entering(overview, { name, game, hosted }) {
  const text = adapterCommand(overview, game, hosted ? "--submit DIR" : `--tournament ${name}`);
  const advice = hosted
    ? "This hands in the folder DIR. The server runs ./your-bot in it."
    : "Leave it running until the tournament is over.";
  const content = text
    ? [
        nameField("Guests cannot enter. Type a name to get your command."),
        chosenName() && h("div", "stack tight", copyableCommand(text), h("small", "muted", advice)),
      ]
    : h("p", "muted", "This server has its lobby turned off, so the adapter cannot join.");
  const upload =
    hosted && h("a", { class: "more", href: `#/bot/${game}` }, "Hand in from the browser");
  return section("Enter", h("div", "card stack padded", upload, content));
}
