import { get, screen } from "../api.js";
import { badge, empty, h } from "../dom.js";
import { heading, matchList, more, playerLink, tabs } from "../parts.js";
import { matchHeading } from "../theatre.js";
import { viewers } from "../viewers.js";

/** @param {string} filter @param {AbortSignal} signal */
export async function pagedMatches(filter, signal) {
  const list = matchList([]);
  /** @param {string} before */
  async function load(before) {
    /** @type {{matches: Match[], next: number | null}} */
    const page = await get(`matches?limit=20&${filter}${before}`, signal);
    list.append(...matchList(page.matches).children);
    return page.next;
  }
  const button = more(await load(""), (next) => load(`&before=${next}`));
  return list.hasChildNodes()
    ? h("div", "stack", list, button)
    : empty("No matches yet", "They appear here as they end.");
}

/** @type {Page} */
export async function matches(main, game, signal) {
  const list = await pagedMatches(game && game !== "all" ? `game=${game}` : "", signal);
  main.replaceChildren(
    heading("Newest first", "Matches"),
    tabs(["all", ...Object.keys(viewers)], game || "all", "matches"),
    list,
  );
}

/** @param {Match} match */
function facts(match) {
  const seats = match.players.map((name, seat) =>
    h(
      "span",
      {},
      playerLink(name),
      " ",
      match.results && badge(match.results[seat]),
      match.faults?.[seat] && badge("loss", match.faults[seat] ?? ""),
    ),
  );
  const settings = Object.entries({ ...match.settings, ...(match.seed && { seed: match.seed }) }).map((pair) =>
    pair.join("="),
  );
  const keys = "Space plays, ← → step, ↑ ↓ change the speed. Pause, and the address links to that moment.";
  return h(
    "details",
    "facts",
    h("summary", "muted", "Players, settings and keys"),
    h("p", "badges", seats),
    h("code", "muted", settings.join(" ")),
    h("p", "muted", keys),
  );
}

/** @type {Page} */
export async function match(main, id, signal) {
  let moment = new URLSearchParams(location.hash.split("?")[1]).get("at");
  /** @type {import("../theatre.js").Theatre | undefined} */
  let earlier;
  // A live match is shown again once it has ended, now with its secrets.
  for (let isLive = true; isLive;) {
    /** @type {Match} */
    const match = await get(`matches/${id}`, signal);
    const [place, showing] = [h("div"), new AbortController()];
    isLive = Boolean(match.live);
    main.replaceChildren(matchHeading(match, playerLink), place, facts(match));
    /** @param {import("../theatre.js").Theatre} theatre */
    const opened = (theatre) => {
      if (moment !== null) theatre.seek(Number(moment) || 0);
      else theatre.position = earlier?.position ?? (isLive ? theatre.last : 0);
      theatre.setPlaying(earlier?.playing ?? moment === null);
      theatre.draw();
      theatre.onrest = (frame) => history.replaceState(null, "", `#/match/${id}?at=${frame}`);
      [earlier, moment] = [theatre, null];
    };
    await screen(match, place, opened, AbortSignal.any([signal, showing.signal]));
    if (isLive) showing.abort();
  }
}
