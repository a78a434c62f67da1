import { get, getGames } from "../api.js";
import { badge, capitalised, emptyState, h, update } from "../dom.js";
import { waysToJoin } from "../joining.js";
import { kitCard } from "../kit.js";
import { handInCard } from "../languages.js";
import { keepFresh } from "../live.js";
import { heading, section } from "../parts.js";
import { emblem, rulesSections, settingsSection } from "../rules/page.js";
import { isWatchable, Showcase } from "../showcase.js";
import { hasOwnViewer } from "../viewers.js";

/** @param {GameEntry} game */
function seatsText({ seats }) {
  if (!seats) return "No longer served";
  const [least, most] = seats;
  if (least < most) return `${least} to ${most} players`;
  return least === 1 ? "1 player" : `${least} players`;
}

/** @param {GameEntry} game */
const hasSeatsInSummary = (game) => game.summary?.startsWith(seatsText(game));

/** @param {string} game @param {{file: string, source: string}} starter */
function starterBot(game, { file, source }) {
  const name = file.split("/").at(-1) ?? file;
  return section(
    "Starter bot",
    h(
      "div",
      "readme card padded",
      h("pre", { class: "starter", tabindex: 0, "aria-label": name }, source),
    ),
    h(
      "a",
      { class: "more", href: `api/games/${game}/starter`, download: name },
      `Download ${name}`,
    ),
  );
}

/** @type {Page} */
export async function games(main, _argument, signal) {
  /** @param {GameEntry} game */
  const row = (game) =>
    h(
      "a",
      { class: "card row", href: `#/game/${game.name}` },
      emblem(game.name),
      h(
        "span",
        "names",
        h("h2", {}, capitalised(game.name)),
        h("small", "muted", game.summary),
        !hasSeatsInSummary(game) && h("span", {}, badge("seats-needed", seatsText(game))),
      ),
    );
  const draw = async () => [
    heading("Rules, settings and how to join", "Games"),
    h("div", "game-cards", (await getGames(signal)).map(row)),
  ];
  await keepFresh(main, draw, signal);
}

/** @param {GameDetails} game @param {Overview} overview */
function gameHeading(game, overview) {
  const links = h(
    "nav",
    "badges",
    game.has_turns &&
      overview.websocket &&
      h("a", { class: "action primary", href: `#/play/${game.name}` }, "Play in the browser"),
    h("a", { class: "more", href: `#/matches?game=${game.name}` }, "Matches"),
    h("a", { class: "more", href: `#/ladder/${game.name}` }, "Ladder"),
    game.has_download &&
      h("a", { class: "more", href: `api/games/${game.name}/archive` }, "Download the game"),
  );
  const eyebrow = hasSeatsInSummary(game) ? "Game" : seatsText(game);
  return [heading(eyebrow, capitalised(game.name), h("p", "muted", game.summary)), links];
}

/**
 * An exhibition, or for a game from a folder, its latest matches in turn.
 * @param {string} name
 * @param {number} turn
 * @param {AbortSignal} signal
 */
async function chooseAct(name, turn, signal) {
  if (hasOwnViewer(name)) return { exhibition: name };
  /** @type {{matches: Match[]}} */
  const { matches } = await get(`matches?game=${name}&limit=5`, signal);
  const watchable = matches.filter(isWatchable);
  return watchable.length > 0 ? { match: watchable[turn % watchable.length] } : undefined;
}

/** @type {Page} */
export async function game(main, argument, signal) {
  if (!argument) return games(main, argument, signal);
  const name = argument.toLowerCase();
  const showcase = new Showcase();
  const [top, left, right] = [1, 2, 3].map(() => h("div", "stack loose"));
  const columns = h("div", "columns", left, h("div", "stack loose", showcase.element, right));
  async function draw() {
    /** @type {[GameDetails, Overview, {languages: Language[] | null}]} */
    const [game, overview, { languages }] = await Promise.all([
      get(`games/${name}`, signal),
      get("overview", signal),
      get("hosting", signal),
    ]);
    if (!top.isConnected) main.replaceChildren(top, columns);
    columns.hidden = !game.served;
    if (!game.served) {
      const kept = "Its ratings, tournaments and stored matches are still here.";
      return [gameHeading(game, overview), emptyState("This server no longer has the game", kept)];
    }
    update(
      left,
      rulesSections(game),
      settingsSection(game),
      game.kit && section("The kit", kitCard(overview, game, game.kit, Boolean(languages))),
    );
    update(
      right,
      section("Join in", waysToJoin(overview, game)),
      languages && section("Hand in a bot", handInCard(languages, game.name)),
      game.starter && starterBot(game.name, game.starter),
    );
    return gameHeading(game, overview);
  }
  await Promise.all([
    keepFresh(top, draw, signal),
    showcase.run((turn) => chooseAct(name, turn, signal), signal),
  ]);
}
