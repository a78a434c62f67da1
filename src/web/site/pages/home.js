import { get, getGames } from "../api.js";
import { capitalised, emptyState, h, update } from "../dom.js";
import { firstRatedGame, leaders, nextEvent } from "../home/highlights.js";
import { waysToJoin } from "../joining.js";
import { isForOtherSystem } from "../laptop.js";
import { keepFresh } from "../live.js";
import { queryParams, setQueryParams } from "../query-params.js";
import { dropdown, gameBadge, matchList, section, tournamentList } from "../parts.js";
import { isWatchable, Showcase } from "../showcase.js";

/** An exhibition of these catches the eye soonest. */
const LIVELIEST_FIRST = ["tankode", "pentago"];

/** @param {Overview} overview @param {GameEntry[]} games */
function joining(overview, games) {
  const open = overview.tournaments.find(({ state }) => state === "open");
  const wanted = queryParams().get("game") ?? open?.game;
  const game =
    games.find(({ name }) => name === wanted) ?? games.find(({ digest }) => digest) ?? games[0];
  const options = games.map(({ name }) => ({ value: name, text: capitalised(name) }));
  return h(
    "section",
    "stack",
    h(
      "div",
      "spread",
      h("h2", {}, "Join in"),
      dropdown("Game", options, game.name, (name) => setQueryParams({ game: name })),
    ),
    waysToJoin(overview, game),
    h("a", { class: "more", href: `#/game/${game.name}` }, "Rules, settings and kit"),
  );
}

/** @param {Overview} overview */
function aside(overview) {
  const { waiting, downloads } = overview;
  const queue = waiting.map(({ name, game, place }) =>
    h("div", "row", gameBadge(game), h("span", "names", name), h("small", "muted", place)),
  );
  const files = downloads
    .filter(({ name }) => !isForOtherSystem(name))
    .map(({ name, bytes }) =>
      h(
        "a",
        { class: "row", href: `downloads/${encodeURIComponent(name)}` },
        h("b", "names", name),
        h(
          "small",
          "muted",
          bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`,
        ),
      ),
    );
  return [
    files.length > 0 && section("Downloads", h("div", "card list", files)),
    section(
      "Waiting",
      queue.length > 0
        ? h("div", "card list", queue)
        : emptyState("Nobody is waiting", "Players show here while they queue."),
    ),
  ];
}

/** @param {Overview} overview */
function activity({ live, live_count: count, recent, tournaments }) {
  const liveNow = section(
    "Live now",
    count > 0
      ? [
          matchList(live),
          count > live.length &&
            h("a", { class: "more", href: "#/matches?live" }, `Show all ${count}`),
        ]
      : emptyState(
          "No match is being played",
          "Start one with a command from “Join in”, and watch it here.",
        ),
  );
  const ended = section(
    "Recent",
    recent.length > 0
      ? matchList(recent)
      : emptyState("No recent match to show", "Public matches can be replayed here when they end."),
  );
  return [
    liveNow,
    tournaments.length > 0 && section("Tournaments", tournamentList(tournaments)),
    ended,
  ];
}

/**
 * A live match, or else the recent ones in turn, or else exhibitions.
 * @param {number} turn
 * @param {AbortSignal} signal
 */
async function chooseAct(turn, signal) {
  /** @type {Overview} */
  const { live, recent } = await get("overview", signal);
  /** Mafia is all in its talk, for which there is no room here. @param {Match} match */
  const catchesTheEye = (match) => isWatchable(match) && match.game !== "mafia";
  const matches = [live, recent].map((list) => list.filter(catchesTheEye)).find((it) => it.length);
  if (matches) return { match: matches[turn % matches.length] };
  const served = (await getGames(signal)).filter((game) => game.served);
  const games = LIVELIEST_FIRST.filter((name) => served.some((game) => game.name === name));
  return games.length > 0 ? { exhibition: games[turn % games.length] } : undefined;
}

/** @param {Overview} overview @param {GameEntry[]} games */
const welcome = ({ websocket }, games) =>
  h(
    "div",
    { class: "stack welcome", "data-key": "welcome" },
    h("h1", {}, "Where bots come to play"),
    h(
      "p",
      "badges",
      games.map(({ name }) =>
        h("a", { class: "figure muted", href: `#/game/${name}` }, capitalised(name)),
      ),
    ),
    websocket && h("a", { class: "action primary", href: "#/play" }, "Play in the browser"),
  );

/** @type {Page} */
export async function home(main, _argument, signal) {
  const showcase = new Showcase();
  const highlights = h("div", "stack");
  const columns = h("div", "columns");
  // It stays the same once there is one, so that the card does not flit between ladders.
  let ratedGame = await firstRatedGame(await getGames(signal), signal);
  async function draw() {
    /** @type {[Overview, GameEntry[]]} */
    const [overview, allGames] = await Promise.all([get("overview", signal), getGames(signal)]);
    const games = allGames.filter(({ served }) => served);
    ratedGame ??= overview.recent.find(({ rated }) => rated)?.game;
    const leading = await leaders(ratedGame, signal);
    if (!columns.isConnected)
      main.replaceChildren(h("div", "hero", showcase.element, highlights), columns);
    update(highlights, welcome(overview, games), leading, nextEvent(overview));
    return [
      h("div", "stack loose", activity(overview)),
      h("aside", "stack loose", joining(overview, games), aside(overview)),
    ];
  }
  await Promise.all([
    keepFresh(columns, draw, signal),
    showcase.run((turn) => chooseAct(turn, signal), signal),
  ]);
}
