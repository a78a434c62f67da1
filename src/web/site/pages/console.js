// The console: for staff, all that the command line does to a running contest.

import { get } from "../api.js";
import { drawBots } from "../console/bots.js";
import { drawClass } from "../console/class.js";
import { drawLog } from "../console/log.js";
import { drawServer } from "../console/server.js";
import { drawTournament } from "../console/tournament.js";
import { drawTournaments } from "../console/tournaments.js";
import { capitalised, emptyState, h } from "../dom.js";
import { keepFresh } from "../live.js";
import { heading, tab } from "../parts.js";

/** @type {Record<string, (signal: AbortSignal) => Promise<import("../dom.js").Child[]>>} */
const TABS = {
  class: drawClass,
  bots: drawBots,
  tournaments: drawTournaments,
  server: drawServer,
  log: drawLog,
};

/** @type {Page} */
export async function staffConsole(main, argument, signal) {
  /** @type {Account} */
  const { name, role } = await get("me", signal);
  if (role === "player")
    return main.replaceChildren(
      emptyState("The console is for staff", `You are signed in as ${name}, a player.`),
    );
  const isTournament = argument === "tournament";
  const chosen = isTournament ? "tournaments" : argument || "class";
  if (!Object.hasOwn(TABS, chosen)) throw new Error("There is no such page.");
  const draw = async () => [
    heading(`${name} · ${role}`, "Console"),
    h(
      "nav",
      "tabs",
      Object.keys(TABS).map((key) => tab(capitalised(key), `#/console/${key}`, key === chosen)),
    ),
    await (isTournament ? drawTournament : TABS[chosen])(signal),
  ];
  await keepFresh(main, draw, signal);
}
