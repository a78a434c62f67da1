// The pairings and their results, by round and by entrant, a page at a time.

import { emptyState, h } from "../dom.js";
import { queryParams, setQueryParams } from "../query-params.js";
import { dropdown, playerLink, section } from "../parts.js";
import { nameChooser } from "../name-chooser.js";
import { legend, marks } from "./marks.js";
import { roundName } from "./formatting.js";

const FIXTURES_A_PAGE = 120;

/**
 * @typedef {object} PairingsQuery
 * @property {number} [first_round]
 * @property {number} [last_round]
 * @property {string} [player]
 * @property {number} from
 * @property {number} limit
 */

export const chosenEntrant = () => queryParams().get("entrant") ?? "";

/**
 * Unless the visitor has chosen, it is all rounds if they fit one page, and else the current one.
 * @param {Tournament} tournament with the row of `chosenEntrant`
 * @returns {PairingsQuery}
 */
export function pairingsQuery({
  entrant,
  games,
  decided,
  open,
  set_aside: setAside,
  current_round: current,
  paired_rounds: rounds,
}) {
  const chosen = queryParams();
  const player = entrant?.name;
  // A page ends between two pairings.
  const limit = games * Math.ceil(FIXTURES_A_PAGE / games);
  const fallback = player || decided + open + setAside <= limit ? "all" : current;
  const round = Number(chosen.get("round") ?? fallback);
  const isRound = Number.isInteger(round) && round >= 1 && round <= rounds;
  const skipped = Number(chosen.get("skip"));
  const from = Number.isSafeInteger(skipped) && skipped > 0 ? skipped : 0;
  /** @type {Partial<PairingsQuery>} */
  const filter = {};
  if (isRound) {
    filter.first_round = round;
    filter.last_round = round;
  }
  if (player) filter.player = player;
  return { ...filter, from, limit };
}

/**
 * A list of the names, or a field to type one into if they are too many.
 * @param {Tournament} tournament
 * @param {PairingsQuery} query
 */
function entrantChooser({ entrant_names: names }, query) {
  /** @param {string} entrant */
  const choose = (entrant) => setQueryParams({ entrant, round: "", skip: "" });
  if (names === null) return nameChooser("Entrant", chosenEntrant(), choose);
  const sorted = names.toSorted((one, other) => one.localeCompare(other));
  const options = sorted.map((name) => ({ value: name, text: name }));
  return dropdown(
    "Entrant",
    [{ value: "", text: "All entrants" }, ...options],
    query.player ?? "",
    choose,
  );
}

/**
 * Where the chosen entrant stands, in a field that is too large to look through.
 * @param {Tournament} tournament
 */
function entrantsPlace({ name, entrant, entrant_names: names, totals }) {
  if (names !== null || chosenEntrant() === "") return null;
  const attributes = { class: "muted entrants-place", "data-key": "place" };
  if (!entrant) return h("p", attributes, `No entrant is named ${chosenEntrant()}.`);
  const page = new URLSearchParams({ entrant: entrant.name, from: String(entrant.rank - 1) });
  const href = `#/tournament/${name}?${page}`;
  const link = h("a", { class: "figure", href }, `place ${entrant.rank} of ${totals.rows}`);
  return h("p", attributes, `${entrant.name} has `, link, ".");
}

/** @param {Tournament} tournament @param {PairingsQuery} query */
function choosers(tournament, query) {
  const rounds = Array.from({ length: tournament.paired_rounds }, (_, index) => ({
    value: String(index + 1),
    text: roundName(tournament, index + 1),
  }));
  return h(
    "div",
    "filters",
    dropdown(
      "Round",
      [{ value: "all", text: "All rounds" }, ...rounds],
      String(query.first_round ?? "all"),
      (round) => setQueryParams({ round, skip: "" }),
    ),
    entrantChooser(tournament, query),
  );
}

/**
 * The games of one pairing, or of one table.
 * @param {Fixture[]} games
 */
function pairingCard(games) {
  const lines = games[0].players.map((name) =>
    h("div", "spread", playerLink(name), marks(games, name)),
  );
  return h("div", { class: "tie card", "data-key": games[0].table }, lines);
}

/** @param {Tournament} tournament @param {number} round @param {Fixture[]} fixtures */
function roundOfPairings(tournament, round, fixtures) {
  const cards = [...Map.groupBy(fixtures, ({ table }) => table).values()].map(pairingCard);
  return h(
    "div",
    { class: "stack tight", "data-key": round },
    h("h3", "eyebrow", roundName(tournament, round)),
    h("div", "ties", cards),
  );
}

/** @param {PairingsQuery} query @param {number | null} next */
function pager({ from, limit, first_round: round }, next) {
  if (from === 0 && next === null) return null;
  /** @param {string} label @param {number} skip */
  function button(label, skip) {
    const element = h("button", { class: "more", "data-key": label }, label);
    // The page's round must not move on under the visitor.
    element.onclick = () => setQueryParams({ round: round ?? "all", skip: skip || "" });
    return element;
  }
  return h(
    "div",
    { class: "badges", "data-key": "pager" },
    from > 0 && button("Previous pairings", Math.max(0, from - limit)),
    h("span", "muted", `Page ${Math.ceil(from / limit) + 1}`),
    next !== null && button("More pairings", next),
  );
}

/**
 * @param {Tournament} tournament with the fixtures of the query
 * @param {PairingsQuery} query
 * @param {string | false} note
 */
export function pairings(tournament, query, note) {
  const { fixtures, next } = tournament;
  const rounds = [...Map.groupBy(fixtures, ({ round }) => round)].sort(
    ([one], [other]) => one - other,
  );
  return section(
    "Pairings",
    note && h("small", "muted", note),
    choosers(tournament, query),
    entrantsPlace(tournament),
    pager(query, next),
    legend(fixtures),
    rounds.map(([round, games]) => roundOfPairings(tournament, round, games)),
    rounds.length === 0 && emptyState("No pairings here", "Choose another round or entrant."),
  );
}
