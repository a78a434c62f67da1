import { get, getGames, Refusal } from "../api.js";
import { capitalised, emptyState, h } from "../dom.js";
import { keepFresh } from "../live.js";
import { errorText } from "../outcome.js";
import { queryParams, setQueryParams } from "../query-params.js";
import { pageQuery, showMore } from "../paging.js";
import { dropdown, heading, matchList, tab } from "../parts.js";

const STEP = 20;
const FILTERS = [
  "game",
  "player",
  "opponent",
  "result",
  "fault",
  "rated",
  "tournament",
  "season",
  "since",
  "until",
];
const FAULTS = ["timeout", "disconnect", "resign", "bad-reply", "illegal-move"];

/**
 * An opponent may be a guest, so the server cannot refuse a name that it does not know.
 * @param {string | undefined} name
 * @param {AbortSignal} signal
 */
async function isStranger(name, signal) {
  if (!name || /^house-(strong|random)(-\d+)?$/i.test(name)) return false;
  try {
    await get(`players/${encodeURIComponent(name)}`, signal);
    return false;
  } catch (error) {
    if (error instanceof Refusal) return true;
    throw error;
  }
}

/** @param {Record<string, string>} filter @param {AbortSignal} signal */
export async function filteredMatches(filter, signal) {
  /** @type {{matches: Match[], next: number | null}} */
  const { matches, next } = await get(
    `matches?${pageQuery(STEP, "before")}&${new URLSearchParams(filter)}`,
    signal,
  );
  const more = showMore(matches.length, next, STEP, "before");
  if (matches.length > 0) return h("div", "stack", matchList(matches, filter.player), more);
  if (next !== null) return emptyState("None so far", "The search stopped early.", h("br"), more);
  for (const name of [filter.opponent, filter.live && filter.player]) {
    if (await isStranger(name, signal))
      return emptyState(
        `No player has registered the name ${name}`,
        "Check its spelling. No guest of that name has a match that fits these choices.",
      );
  }
  if (Object.keys(filter).length > 0)
    return emptyState("No such match", "None that is kept fits these choices.");
  return emptyState(
    "No matches yet",
    "A match is live while it is played, and comes here when it ends.",
  );
}

/** @param {Record<string, string>} filter @param {GameEntry[]} games */
function filterForm(filter, games) {
  /** @param {string} name @param {string} value */
  const narrow = (name, value) => setQueryParams({ [name]: value.trim(), before: "", shown: "" });
  /** @param {string} name @param {HTMLElement} control */
  const labelled = (name, control) =>
    h("label", { "data-key": name }, h("small", "muted", capitalised(name)), control);
  /** @param {string} name @param {string} type */
  function field(name, type) {
    const input = h("input", { class: "field", type, name, value: filter[name] ?? "" });
    input.onchange = ({ target }) => narrow(name, /** @type {HTMLInputElement} */ (target).value);
    return labelled(name, input);
  }
  /** @param {string} name @param {SelectOption[]} options */
  const list = (name, options) =>
    labelled(
      name,
      dropdown(
        capitalised(name),
        [{ value: "", text: "All" }, ...options],
        filter[name] ?? "",
        (value) => narrow(name, value),
      ),
    );
  /** @param {string[]} words */
  const named = (words) => words.map((word) => ({ value: word, text: capitalised(word) }));
  const faults = FAULTS.map((value) => ({ value, text: capitalised(value.replace("-", " ")) }));
  const ofAll = [
    list("game", named(games.map(({ name }) => name))),
    field("player", "search"),
    field("opponent", "search"),
    field("tournament", "search"),
  ];
  const ofEnded = [
    list("result", named(["win", "draw", "loss", "aborted"])),
    list("fault", [{ value: "any", text: "With a fault" }, ...faults]),
    list("rated", [
      { value: "true", text: "Rated" },
      { value: "false", text: "Unrated" },
    ]),
    field("season", "number"),
    field("since", "date"),
    field("until", "date"),
  ];
  return h("search", "filters", ofAll, !filter.live && ofEnded);
}

/**
 * Turns the days `since` and `until` into instants, in the visitor's time zone.
 * @param {Record<string, string>} filter
 */
function withLocalDays(filter) {
  /** @param {string} day @param {string} time */
  const instant = (day, time) => new Date(`${day}T${time}`).toJSON() ?? day;
  const converted = { ...filter };
  if (filter.since) converted.since = instant(filter.since, "00:00");
  if (filter.until) converted.until = instant(filter.until, "23:59:59.999");
  return converted;
}

/** @type {Page} */
export async function matches(main, _argument, signal) {
  const games = await getGames(signal);
  async function draw() {
    const isLive = queryParams().has("live");
    const filter = Object.fromEntries(
      [...queryParams()].filter(([name]) => FILTERS.includes(name)),
    );
    if (isLive) filter.live = "true";
    const list = await filteredMatches(withLocalDays(filter), signal).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      return emptyState("These choices do not work", errorText(error));
    });
    return [
      heading("Newest first", "Matches"),
      h("nav", "tabs", tab("Ended", "#/matches", !isLive), tab("Live", "#/matches?live", isLive)),
      filterForm(filter, games),
      list,
    ];
  }
  await keepFresh(main, draw, signal);
}
