import { get, getGames } from "../api.js";
import { capitalised, emptyState, h } from "../dom.js";
import { waysToJoin } from "../joining.js";
import { isForOtherSystem } from "../laptop.js";
import { keepFresh } from "../live.js";
import { queryParams, setQueryParams } from "../query-params.js";
import {
  dropdown,
  gameBadge,
  heading,
  matchList,
  playerLink,
  section,
  tournamentList,
} from "../parts.js";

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
    h(
      "div",
      "row",
      gameBadge(game),
      h("span", "names", playerLink(name)),
      h("small", "muted", place),
    ),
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

/** @type {Page} */
export async function home(main, _argument, signal) {
  async function draw() {
    /** @type {[Overview, GameEntry[]]} */
    const [overview, allGames] = await Promise.all([get("overview", signal), getGames(signal)]);
    const games = allGames.filter(({ served }) => served);
    return [
      heading(
        games.map(({ name }) => name).join(" · "),
        "Where bots come to play",
        overview.websocket &&
          h("a", { class: "action primary", href: "#/play" }, "Play in the browser"),
      ),
      h(
        "div",
        "columns",
        h("div", "stack loose", activity(overview)),
        h("aside", "stack loose", joining(overview, games), aside(overview)),
      ),
    ];
  }
  await keepFresh(main, draw, signal);
}
