// The list of tournaments, and the form for a new one.

import { isOrganiser, siteSession } from "../account.js";
import { get, getGames } from "../api.js";
import { emptyState, h } from "../dom.js";
import { input, labelled, select } from "../forms.js";
import { act } from "../outcome.js";
import { likelyGame } from "../pages/bot.js";
import { tournamentList } from "../parts.js";
import { button } from "../widgets.js";
import { order } from "./orders.js";
import { planDialog } from "./plan-form.js";

/** @param {string} name */
export const consoleLink = (name) => `#/console/tournament?name=${name}`;

/**
 * With baselines, the form begins as a course's final.
 * @param {AbortSignal} signal
 */
async function createTournament(signal) {
  const games = (await getGames(signal)).filter(({ served }) => served);
  /** @type {{bots: BotRow[]}} */
  const { bots } = await get("console/bots", signal);
  const allBaselines = bots.map(({ latest }) => latest).filter(({ baseline }) => baseline);
  const game = allBaselines[0]?.game ?? (await likelyGame(games, signal));
  const baselines = allBaselines.filter((bot) => bot.game === game).map(({ name }) => name);
  const plan = {
    format: baselines.length > 0 ? "gauntlet" : "swiss",
    games: 2,
    baselines,
    hosted: siteSession.hosts_bots,
  };
  const fields = [
    labelled("Name", input("name", { required: "", maxlength: 31 })),
    labelled(
      "Game",
      select(
        "game",
        games.map(({ name }) => name),
        game,
      ),
    ),
  ];
  const about = { title: "Create a tournament", verb: "Create", plan, isNew: true };
  planDialog(about, fields, async ({ name, game, format }, options) => {
    await order({ CreateTournament: { name, game, format, options } });
    location.hash = consoleLink(name);
    return `${name} is created.`;
  });
}

/** @param {AbortSignal} signal */
export async function drawTournaments(signal) {
  /** @type {{tournaments: TournamentSummary[]}} */
  const { tournaments } = await get("tournaments?limit=1000", signal);
  const create = button("Create a tournament", () => act(() => createTournament(signal)), {
    kind: "primary",
  });
  return [
    isOrganiser() && h("div", "badges", create),
    tournaments.length > 0
      ? tournamentList(tournaments, consoleLink)
      : emptyState(
          "No tournaments yet",
          "For marks, create a gauntlet: every student meets each baseline on the same deals.",
        ),
  ];
}
