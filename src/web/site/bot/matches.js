// A bot's latest matches, with what it wrote to stderr.

import { get, getOnce } from "../api.js";
import { badge, emptyState, h } from "../dom.js";
import { output, showDialog } from "../forms.js";
import { act } from "../outcome.js";
import { matchesLink, section, table } from "../parts.js";
import { button } from "../widgets.js";

const SHOWN = 10;

/** @param {number} id @param {string} player */
async function showLog(id, player) {
  /** @type {{stderr: string}} */
  const { stderr } = await getOnce(`matches/${id}/logs/${player}`);
  const title = `The stderr of ${player} in match ${id}`;
  showDialog(title, stderr ? output("stderr", stderr) : h("p", {}, "It wrote nothing."));
}

/**
 * @param {Match} match
 * @param {string} player
 */
export const logButton = ({ match }, player) =>
  button("stderr", () => act(() => showLog(match, player)), {
    kind: "small",
    name: `stderr of ${player} in match ${match}`,
  });

/** @param {Match} match @param {string} player */
export function matchCells(match, player) {
  const seat = match.players.findIndex((name) => name.toLowerCase() === player.toLowerCase());
  const others = match.players.filter((_, other) => other !== seat);
  const fault = match.faults?.[seat];
  const place = match.tournament ?? (match.rated ? "ladder" : "unrated");
  return [
    h(
      "a",
      { class: "figure", href: `#/match/${match.match}` },
      `#${match.match}`,
      h("small", "muted", ` ${place}`),
    ),
    match.versions[seat] ?? "",
    others.length > 2 ? `${others.length} others` : others.join(", "),
    h(
      "span",
      "badges",
      badge(match.void ? "void" : (match.results?.[seat] ?? "")),
      fault && badge("loss", fault),
    ),
    match.sealed ? badge("sealed") : match.versions[seat] && logButton(match, player),
  ];
}

/** @param {Bot} bot @param {AbortSignal} signal */
export async function ownMatches({ game, name }, signal) {
  /** @type {{matches: Match[]}} */
  const { matches } = await get(
    `matches?${new URLSearchParams({ game, player: name })}&limit=${SHOWN}`,
    signal,
  );
  if (matches.length === 0)
    return section(
      "Matches",
      emptyState("No matches yet", "The current version gets them by itself."),
    );
  return section(
    "Matches",
    table(
      ["Match", "Version", "Against", "Result", "Log"],
      matches.map((match) => matchCells(match, name)),
      "own-matches wrapped",
      matches.map(({ match }) => String(match)),
    ),
    h("a", { class: "more", href: matchesLink({ game, player: name }) }, "All matches"),
  );
}
