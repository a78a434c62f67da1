// Pieces that several pages share.

import { badge, capitalised, h } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/** Guests and house bots have no page. @param {string} name */
export const playerLink = (name) =>
  /^(guest|house)-/.test(name) ? h("span", {}, name) : h("a", { href: `#/player/${name}` }, name);

/** @param {Child} title @param {(Child | Child[])[]} content */
export const section = (title, ...content) => h("section", "stack", h("h2", {}, title), ...content);

/** @param {Child} eyebrow @param {Child} title @param {Child[]} more */
export const heading = (eyebrow, title, ...more) =>
  h("div", "heading", h("p", "eyebrow", eyebrow), h("h1", {}, title), more);

/** @param {Child[]} header @param {Child[][]} rows @param {string} kind */
export function table(header, rows, kind = "ranked") {
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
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

/** @param {Tally} tally */
export function record({ wins, draws, losses }) {
  const parts = Object.entries({ win: wins, draw: draws, loss: losses }).map(([kind, count]) => {
    const part = h("i", kind);
    part.style.flexGrow = String(count);
    return part;
  });
  return h(
    "span",
    { class: "record", title: "Wins, draws and losses" },
    `${wins} / ${draws} / ${losses}`,
    h("span", "bar", parts),
  );
}

/** @param {Match[]} matches */
export function matchList(matches) {
  /** @param {Match} match */
  function row(match) {
    const names = match.players.flatMap((name, seat) => [
      seat > 0 && h("span", "muted", match.players.length > 2 ? ", " : " vs "),
      h(match.results?.[seat] === "win" ? "b" : "span", {}, name),
    ]);
    const time = new Date(match.started).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" });
    const details = [
      `#${match.match}`,
      time,
      match.tournament ?? match.venue,
      match.rated && "rated",
      match.void && "void",
    ]
      .filter(Boolean)
      .join(" · ");
    const state = match.live ? badge("live") : h("span", "muted reason", match.reason?.replaceAll("-", " "));
    return h(
      "a",
      { class: "row", href: `#/match/${match.match}` },
      badge(match.game),
      h("span", "names", h("span", {}, names), h("small", "muted", details)),
      state,
    );
  }
  return h("div", "card list", matches.map(row));
}

/** @param {Headline[]} tournaments */
export function tournamentList(tournaments) {
  /** @param {Headline} tournament */
  const row = ({ name, game, format, entrants, state }) =>
    h(
      "a",
      { class: "row", href: `#/tournament/${name}` },
      badge(game),
      h("span", "names", h("b", {}, name), h("small", "muted", `${capitalised(format)} · ${entrants} entrants`)),
      badge(state),
    );
  return h("div", "card list", tournaments.map(row));
}

/** @param {string[]} choices @param {string} chosen @param {string} page */
export const tabs = (choices, chosen, page) =>
  h(
    "nav",
    "tabs",
    choices.map((choice) =>
      h("a", { href: `#/${page}/${choice}`, "aria-current": String(choice === chosen) }, capitalised(choice)),
    ),
  );

/**
 * The fingerprint is left for the organiser to give out, because this page could be forged.
 * @param {Overview["ports"]} ports @param {string} game @param {string} place
 */
export function adapterCommand(ports, game, place) {
  const port = ports.lobby ?? `${ports.tls} --tls --fingerprint FINGERPRINT`;
  return `matchline-adapter ${game} --server ${location.hostname}:${port} --name YOU ${place} -- ./your-bot`;
}

/** A command that a click selects and copies. A LAN has no HTTPS, and so no clipboard API. @param {string} text */
export function command(text) {
  const code = h("code", { class: "command", title: "Click to copy" }, text);
  code.onclick = () => {
    getSelection()?.selectAllChildren(code);
    document.execCommand("copy");
  };
  return code;
}

/**
 * A button that adds the next page, until there is none.
 * @param {number | null} first
 * @param {(next: number) => Promise<number | null>} load
 */
export function more(first, load) {
  const button = h("button", "more", "Show more");
  let next = first;
  button.hidden = next === null;
  button.onclick = async () => {
    button.disabled = true;
    next = await load(next ?? 0).finally(() => (button.disabled = false));
    button.hidden = next === null;
  };
  return button;
}
