import { get } from "../api.js";
import { badge, empty, h } from "../dom.js";
import { heading, matchList, more, playerLink, tabs } from "../parts.js";
import { screen } from "../screening.js";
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
    : empty("No matches yet", "Each one is live while it is played, and is kept when it ends.");
}

/** @type {Page} */
export async function matches(main, game, signal) {
  const filter = game && game !== "live" && game !== "all" ? `game=${game}` : `live=${game === "live"}`;
  main.replaceChildren(
    heading("Newest first", "Matches"),
    tabs(["all", ...Object.keys(viewers), "live"], game || "all", "matches"),
    await pagedMatches(filter, signal),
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
  if (!/^\d+$/.test(id)) throw new Error("A match is found by its number.");
  let moment = new URLSearchParams(location.hash.split("?")[1]).get("at");
  /** @param {import("../theatre.js").Theatre} theatre */
  const opened = (theatre) => {
    // A live match keeps only its latest frames, so an early moment may have to wait for the end.
    if (moment !== null && Number(moment) >= theatre.first) {
      theatre.seek(Number(moment));
      moment = null;
    }
    theatre.onrest = (frame) => {
      moment = null;
      history.replaceState(null, "", `#/match/${id}?at=${frame}`);
    };
  };
  await screen(
    id,
    (match, place) => main.replaceChildren(matchHeading(match, playerLink), place, facts(match)),
    opened,
    signal,
  );
}
