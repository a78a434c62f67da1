// How to enter a tournament that is open, for those who can.

import { siteSession } from "../account.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { adapterSteps, chosenName, enteringStep, nameField } from "../joining.js";
import { section } from "../parts.js";
import { isPastDeadline } from "./extensions.js";
import { takesEveryBot } from "./formatting.js";
import { getReport, playerQuery } from "./reports.js";

/** @param {Tournament} tournament */
export const takesEntries = (tournament) =>
  tournament.state === "open" &&
  tournament.unplayable === undefined &&
  !tournament.keeps_versions &&
  !isPastDeadline(tournament);

/** @param {import("../dom.js").Child[]} content */
const card = (...content) => h("div", "card stack padded", ...content);

/**
 * A hosted tournament that has entrants is for them alone.
 * @param {Overview} overview
 * @param {Tournament} tournament with the row of `chosenName`
 */
function handingIn(overview, tournament) {
  const { game, entrant } = tournament;
  const name = chosenName();
  const isEntered = entrant !== null && !entrant.withdrawn;
  const mayHandIn = takesEveryBot(tournament) || isEntered;
  const step = {
    title: "Hand in",
    words: [game, "--submit", "DIR"],
    note: "This hands in the folder DIR. The server runs ./your-bot in it.",
  };
  const closed = name
    ? `${name} is not entered. Only the organiser can enter a bot.`
    : "Only those whom the organiser has entered can hand in.";
  return card(
    !mayHandIn && h("p", {}, closed),
    mayHandIn && h("a", { class: "more", href: `#/bot/${game}` }, "Hand in from the browser"),
    !mayHandIn && !siteSession.account && h("a", { class: "more", href: "#/signin" }, "Sign in"),
    nameField("Type your name to get the commands that hand in from a terminal."),
    ...(mayHandIn && name ? adapterSteps(overview, step) : []),
  );
}

/** @param {Tournament} tournament @param {AbortSignal} signal */
export async function entering(tournament, signal) {
  /** @type {Overview} */
  const overview = await get("overview", signal);
  if (tournament.hosted) {
    const own = await getReport(
      tournament.name,
      { ...playerQuery(chosenName()), limit: 1 },
      signal,
    );
    return section("Enter", handingIn(overview, own));
  }
  return section(
    "Enter",
    card(
      nameField("Guests cannot enter. Type a name to get your commands."),
      ...(chosenName() ? adapterSteps(overview, enteringStep(tournament)) : []),
    ),
  );
}
