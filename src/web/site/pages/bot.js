// An author's one page: her deadlines, her hand-in, her versions and her matches. Staff see anyone's.

import { isOrganiser, siteSession } from "../account.js";
import { get, getGames } from "../api.js";
import { deadlineCards, handInWarning } from "../bot/deadlines.js";
import { handInForm } from "../bot/hand-in.js";
import { ownMatches } from "../bot/matches.js";
import { toolchains } from "../bot/toolchains.js";
import { tryCard } from "../bot/tries.js";
import { versionList } from "../bot/versions.js";
import { displayName } from "../display-names.js";
import { capitalised, emptyState, h, update } from "../dom.js";
import { keepFresh } from "../live.js";
import { heading, section, tab } from "../parts.js";
import { queryParams } from "../query-params.js";

const VERSIONS_SHOWN = 5;

/**
 * The game of the latest hosted tournament, or else the organiser's own.
 * @param {GameEntry[]} games those that are served
 * @param {AbortSignal} signal
 */
export async function likelyGame(games, signal) {
  /** @type {{tournaments: TournamentSummary[]}} */
  const { tournaments } = await get("tournaments", signal);
  const latest = tournaments.find(
    ({ hosted, game }) => hosted && games.some(({ name }) => name === game),
  );
  return latest?.game ?? (games.find(({ digest }) => digest) ?? games[0]).name;
}

/** @param {Bot} bot @param {boolean} isOwn */
function title({ game, name, rank }, isOwn) {
  const place = rank ? `Rank ${rank[0]} of ${rank[1]} on the ladder` : "Not on the ladder yet";
  return heading(
    h("span", {}, name, displayName(name)),
    `${isOwn ? "Your" : `${name}'s`} ${capitalised(game)} bot`,
    h(
      "p",
      "badges muted",
      h("a", { class: "figure", href: `#/ladder/${game}` }, place),
      h("a", { class: "figure", href: `#/game/${game}` }, "Rules and kit"),
    ),
  );
}

/** @type {Page} */
export async function bot(main, chosenGame, signal) {
  /** @type {[Account, GameEntry[], Hosting]} */
  const [me, allGames, hosting] = await Promise.all([
    get("me", signal),
    getGames(signal),
    get("hosting", signal),
  ]);
  if (!siteSession.hosts_bots) {
    const advice =
      "Connect yours with the adapter. The organiser can turn hosting on with --slots.";
    return main.replaceChildren(emptyState("This server runs no bots", advice));
  }
  const games = allGames.filter(({ served }) => served);
  /** @type {GameDetails} */
  const game = await get(`games/${chosenGame || (await likelyGame(games, signal))}`, signal);
  const player = queryParams().get("player") ?? me.name;
  const isOwn = player.toLowerCase() === me.name.toLowerCase();
  const whose = new URLSearchParams(isOwn ? {} : { player });
  const tabs = games.map(({ name }) =>
    tab(capitalised(name), `#/bot/${name}${isOwn ? "" : `?${whose}`}`, name === game.name),
  );
  const [top, warning, left, right] = [1, 2, 3, 4].map(() => h("div", "stack loose"));
  const handIn =
    (isOwn || isOrganiser()) &&
    section(
      "Hand in",
      warning,
      handInForm(game, hosting, () => whose),
    );
  const layout = [
    h("nav", "tabs", tabs),
    top,
    h("div", "columns", h("div", "stack loose", handIn, left), right),
  ];

  async function draw() {
    const limit = Number(queryParams().get("versions")) || VERSIONS_SHOWN;
    /** @type {Bot} */
    const bot = await get(`bots/${game.name}?limit=${limit}&${whose}`, signal);
    const matches = await ownMatches(bot, signal);
    const { languages } = await get("hosting", signal);
    if (!top.isConnected) main.replaceChildren(...layout);
    update(warning, handInWarning(bot));
    update(left, versionList(bot, isOwn, limit), matches);
    update(right, isOwn && tryCard(bot, game), toolchains({ ...hosting, languages }, game));
    return [title(bot, isOwn), deadlineCards(bot)];
  }
  await keepFresh(top, draw, signal);
}
