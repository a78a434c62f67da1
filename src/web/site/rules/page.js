// A game's rules and its settings. A built-in game has a page of its own, and any other its README.

import { h } from "../dom.js";
import { settingGuides, settingValue } from "../game-settings.js";
import { section, table } from "../parts.js";
import { mafiaRules } from "./mafia.js";
import { pentagoRules } from "./pentago.js";
import { tankodeRules } from "./tankode.js";

/** @type {Record<string, import("./parts.js").RulesPage>} */
const PAGES = { pentago: pentagoRules, tankode: tankodeRules, mafia: mafiaRules };

/** @param {string} game */
const pageOf = (game) => (Object.hasOwn(PAGES, game) ? PAGES[game] : undefined);

/** @param {string} game */
export const emblem = (game) =>
  pageOf(game)?.emblem() ?? h("span", { class: "diagram initial" }, game[0].toUpperCase());

/**
 * Builds a node of a README. The server has already filtered the tags and links.
 * @param {HelpNode} node
 * @returns {Node | string}
 */
function readmeElement(node) {
  if (typeof node === "string") return node;
  const { tag, href, start, children } = node;
  /** @type {Record<string, string | number>} */
  const attributes = href === undefined ? {} : { href, rel: "noreferrer" };
  if (start !== undefined) attributes.start = start;
  return h(tag, attributes, children.map(readmeElement));
}

/** @param {import("../dom.js").Child[]} content */
const article = (content) => h("article", "readme card padded", content);

/** @param {GameDetails} game */
export function rulesSections({ name, readme_tree: readme, has_turns: hasTurns }) {
  const page = pageOf(name);
  if (page)
    return [
      section("How it is played", article(page.rules())),
      section("What a bot reads and writes", article(page.forBots())),
    ];
  const engine =
    "The game's own engine times each reply, and the network's delay counts. A match has no live picture.";
  const content = [...readme.map(readmeElement), !hasTurns && h("p", "muted", engine)];
  return [content.some(Boolean) && section("Rules", article(content))];
}

/** @param {GameDetails} game */
export function settingsSection(game) {
  const { name, queue_settings: queue, default_settings: defaults } = game;
  const guides = settingGuides(game);
  /** @param {Record<string, string> | null} settings @param {string} key */
  function value(settings, key) {
    if (game.declared_settings.some((it) => it.key === key && it.secret)) return "secret";
    return settings && Object.hasOwn(settings, key) ? settingValue(name, key, settings[key]) : "–";
  }
  const differs = guides.some(({ key }) => value(queue, key) !== value(defaults, key));
  const rows = guides.map(({ key, label, help }) => [
    h(
      "span",
      "names",
      h("span", {}, h("b", {}, label), " ", h("code", "muted", key)),
      h("small", "muted", help),
    ),
    value(queue, key),
    ...(differs ? [value(defaults, key)] : []),
  ]);
  const header = differs ? ["Setting", "Public queue", "Elsewhere"] : ["Setting", "On this server"];
  const note =
    "Whoever opens a room or sends a challenge can change them, and so can the organiser of a tournament.";
  return section(
    "Settings",
    table(
      header,
      rows,
      "wrapped settings",
      guides.map(({ key }) => key),
    ),
    h("small", "muted", note, game.has_turns && " A person has ten minutes for each move."),
  );
}
