// Pieces that several pages share.

import { displayName } from "./display-names.js";
import { badge, capitalised, h, versionMark } from "./dom.js";
import { isAborted } from "./match-heading.js";
import { fieldText } from "./tournament/formatting.js";

/** @typedef {import("./dom.js").Child} Child */

/** A row of a list names no more players than this, and no more faults. */
const MOST_NAMED = 4;

/**
 * For a registered name. Nameless guests and house bots have no page.
 * @param {string} name
 */
export const playerLink = (name) =>
  /^(guest|house)-/.test(name)
    ? h("span", {}, name)
    : h("a", { href: `#/player/${name}` }, name, displayName(name));

/**
 * A guest's name may be registered by somebody else later, and must not lead to that player.
 * @param {Match} match
 * @param {number} seat
 */
export const seatLink = ({ players, registered }, seat) =>
  registered?.[seat] ? playerLink(players[seat]) : h("span", {}, players[seat]);

/**
 * The name goes in `data-game`, because as a class it could clash with one of the site's.
 * @param {string} game
 */
export const gameBadge = (game) =>
  h("span", { class: "badge", "data-game": game, title: game }, game);

/** @param {TournamentSummary} tournament */
export function stateBadge({ state, stalled, unplayable }) {
  if (unplayable !== undefined) return badge("unplayable");
  return badge(stalled && state === "paused" ? "stalled" : state);
}

/**
 * Whether the match was played by other files than the game's folder has now.
 * @param {Match} match
 * @param {GameEntry | undefined} game
 */
export const hasOtherRules = ({ digest }, game) =>
  Boolean(digest && game?.digest) && digest !== game?.digest;

/** @param {string} title @param {(Child | Child[])[]} content */
export const section = (title, ...content) =>
  h("section", { class: "stack", "data-key": title }, h("h2", {}, title), ...content);

/** @param {Child} eyebrow @param {Child} title @param {Child[]} more */
export const heading = (eyebrow, title, ...more) =>
  h("div", "heading", h("p", "eyebrow", eyebrow), h("h1", {}, title), more);

/**
 * @param {Child[]} header
 * @param {Child[][]} rows
 * @param {string} kind
 * @param {string[]} keys what each row is about, if rows may change places
 */
export function table(header, rows, kind = "ranked", keys = []) {
  const body = rows.map((cells, index) =>
    h(
      "tr",
      { "data-key": keys[index] ?? "" },
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  return h(
    "div",
    "card scroll",
    h(
      "table",
      kind,
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          header.map((cell) => h("th", {}, cell)),
        ),
      ),
      h("tbody", {}, body),
    ),
  );
}

/**
 * The address of a list of matches.
 * @param {Record<string, string>} filter
 */
export const matchesLink = (filter) => `#/matches?${new URLSearchParams(filter)}`;

/**
 * @param {ResultCounts} counts
 * @param {Record<string, string>} [filter] finds the matches behind the figures
 */
export function resultCounts({ wins, draws, losses }, filter) {
  /** @param {number} count @param {string} result */
  const figure = (count, result) =>
    filter && count > 0
      ? h(
          "a",
          {
            class: "figure",
            href: matchesLink({ ...filter, result }),
            "aria-label": `${result}: ${count}`,
          },
          count,
        )
      : count;
  const parts = Object.entries({ win: wins, draw: draws, loss: losses }).map(([kind, count]) => {
    const part = h("i", kind);
    part.style.flexGrow = String(count);
    return part;
  });
  return h(
    "span",
    { class: "record", title: "Wins, draws and losses" },
    h("span", {}, figure(wins, "win"), " / ", figure(draws, "draw"), " / ", figure(losses, "loss")),
    h("span", "bar", parts),
  );
}

/**
 * Of many players, it names the one whom the list is about, and then the winners.
 * @param {Match} match
 * @param {string} subject
 */
function playersInRow({ players, results, registered, versions }, subject) {
  /** @param {number} seat */
  const weight = (seat) =>
    2 * Number(players[seat].toLowerCase() === subject.toLowerCase()) +
    Number(results?.[seat] === "win");
  let seats = [...players.keys()];
  if (seats.length > MOST_NAMED)
    seats = seats.sort((one, other) => weight(other) - weight(one)).slice(0, MOST_NAMED - 1);
  const names = seats.flatMap((seat, index) => [
    index > 0 && h("span", "muted", players.length > 2 ? ", " : " vs "),
    h(
      results?.[seat] === "win" ? "b" : "span",
      {},
      players[seat],
      registered?.[seat] !== false && displayName(players[seat]),
    ),
    versionMark(versions[seat]),
  ]);
  const others = players.length - seats.length;
  return h("span", {}, names, others > 0 && h("span", "muted", ` and ${others} more`));
}

/** @param {Match[]} matches @param {string} subject the player whom the list is about, if any */
export function matchList(matches, subject = "") {
  /** @param {Match} match */
  function row(match) {
    const time = new Date(match.started).toLocaleString([], {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const faults = match.players.flatMap((name, seat) =>
      match.faults?.[seat] ? `${name}: ${match.faults[seat]}` : [],
    );
    const details = [
      `#${match.match}`,
      time,
      match.tournament ?? match.venue,
      match.rated && "rated",
      match.void && "void",
      isAborted(match) && "aborted",
      ...(faults.length < MOST_NAMED ? faults : [`${faults.length} faults`]),
    ]
      .filter(Boolean)
      .join(" · ");
    const state =
      match.live || match.sealed
        ? badge(match.live ? "live" : "sealed")
        : h("span", "muted reason", match.reason?.replaceAll("-", " "));
    return h(
      "a",
      { class: "row", href: `#/match/${match.match}`, "data-key": match.match },
      gameBadge(match.game),
      h("span", "names", playersInRow(match, subject), h("small", "muted", details)),
      state,
    );
  }
  return h("div", "card list", matches.map(row));
}

/** @param {TournamentSummary[]} tournaments @param {(name: string) => string} linkTo */
export function tournamentList(tournaments, linkTo = (name) => `#/tournament/${name}`) {
  /** @param {TournamentSummary} tournament */
  const row = (tournament) => {
    const { name, game, format } = tournament;
    return h(
      "a",
      { class: "row", href: linkTo(name), "data-key": name },
      gameBadge(game),
      h(
        "span",
        "names",
        h("b", {}, name),
        h("small", "muted", `${capitalised(format)} · ${fieldText(tournament)}`),
      ),
      stateBadge(tournament),
    );
  };
  return h("div", "card list", tournaments.map(row));
}

/** @param {string} label @param {string} href @param {boolean} isChosen */
export const tab = (label, href, isChosen) =>
  h("a", { href, "aria-current": String(isChosen) }, label);

/** @param {GameEntry[]} games @param {string} chosen @param {string} page */
export const gameTabs = (games, chosen, page) =>
  games.map(({ name }) =>
    tab(capitalised(name), `#/${page}/${name}`, name === chosen.toLowerCase()),
  );

/**
 * A `<select>` that reports each change.
 * @param {string} label
 * @param {SelectOption[]} options
 * @param {string} chosen
 * @param {(value: string) => void} onChosen
 */
export function dropdown(label, options, chosen, onChosen) {
  const select = h(
    "select",
    { class: "more", "aria-label": label, "data-key": label },
    options.map(({ value, text }) =>
      h("option", { value, ...(value === chosen && { selected: "" }) }, text),
    ),
  );
  select.onchange = ({ target }) => onChosen(/** @type {HTMLSelectElement} */ (target).value);
  return select;
}
