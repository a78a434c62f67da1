import { get, getGames } from "../api.js";
import { badge, capitalised, emptyState, h } from "../dom.js";
import { waysToJoin } from "../joining.js";
import { kitCard } from "../kit.js";
import { handInCard } from "../languages.js";
import { keepFresh } from "../live.js";
import { heading, section } from "../parts.js";

/** @param {GameEntry} game */
function seatsText({ seats }) {
  if (!seats) return "No longer served";
  const [least, most] = seats;
  if (least < most) return `${least} to ${most} players`;
  return least === 1 ? "1 player" : `${least} players`;
}

/** @param {GameEntry} game */
const hasSeatsInSummary = (game) => game.summary?.startsWith(seatsText(game));

/**
 * Builds a node of the game's help. The server has already filtered the tags and links.
 * @param {HelpNode} node
 * @returns {Node | string}
 */
function helpElement(node) {
  if (typeof node === "string") return node;
  const { tag, href, start, children } = node;
  /** @type {Record<string, string | number>} */
  const attributes = href === undefined ? {} : { href, rel: "noreferrer" };
  if (start !== undefined) attributes.start = start;
  return h(tag, attributes, children.map(helpElement));
}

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
      { class: "row", href: `#/game/${game.name}` },
      h("span", "names", h("b", {}, capitalised(game.name)), h("small", "muted", game.summary)),
      !hasSeatsInSummary(game) && badge("seats-needed", seatsText(game)),
    );
  const draw = async () => [
    heading("Rules, settings and how to join", "Games"),
    h("div", "card list", (await getGames(signal)).map(row)),
  ];
  await keepFresh(main, draw, signal);
}

/** @param {string} name @param {AbortSignal} signal */
async function drawGame(name, signal) {
  /** @type {[GameDetails, Overview, {languages: Language[] | null}]} */
  const [game, overview, { languages }] = await Promise.all([
    get(`games/${name}`, signal),
    get("overview", signal),
    get("hosting", signal),
  ]);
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
  const content = game.served
    ? h(
        "div",
        "columns",
        h(
          "div",
          "stack loose",
          section(
            "Rules and settings",
            h("article", "readme card padded", game.help_tree.map(helpElement)),
          ),
          game.kit && section("The kit", kitCard(overview, game, game.kit, Boolean(languages))),
        ),
        h(
          "div",
          "stack loose",
          section("Join in", waysToJoin(overview, game)),
          languages && section("Hand in a bot", handInCard(languages, game.name)),
          game.starter && starterBot(game.name, game.starter),
        ),
      )
    : emptyState(
        "This server no longer has the game",
        "Its ratings, tournaments and stored matches are still here.",
      );
  const eyebrow = hasSeatsInSummary(game) ? "Game" : seatsText(game);
  return [heading(eyebrow, capitalised(game.name), h("p", "muted", game.summary)), links, content];
}

/** @type {Page} */
export async function game(main, name, signal) {
  if (!name) return games(main, name, signal);
  await keepFresh(main, () => drawGame(name, signal), signal);
}
