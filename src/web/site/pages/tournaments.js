import { get, pause } from "../api.js";
import { badge, capitalised, empty, h, update } from "../dom.js";
import {
  adapterCommand,
  command,
  heading,
  matchList,
  more,
  playerLink,
  record,
  section,
  table,
  tournamentList,
} from "../parts.js";

const REFRESH_MS = 1500;
/** A larger field gets its rounds listed, not a crosstable. */
const CROSSTABLE_ENTRANTS = 20;
const FIXTURES_LISTED = 60;
/** Pages of fixtures begin at multiples of this, so that spectators share the server's work. */
const STRIDE = 250;

/** @param {number} points */
export const pointsText = (points) =>
  points === 0.5 ? "½" : String(Math.round(100 * points) / 100).replace(/\.5$/, "½");

/** @param {Tournament} tournament */
function standings({ standings, presence, state }) {
  /** @param {Standing} row */
  const name = ({ name, withdrawn }) =>
    h(
      "span",
      {},
      playerLink(name),
      " ",
      (withdrawn || (state !== "finished" && presence[name] !== "waiting")) && badge(presence[name]),
    );
  return table(
    ["#", "Entrant", "Points", "Played", "Results"],
    standings.map((row) => [row.rank, name(row), h("b", {}, pointsText(row.points)), row.played, record(row)]),
  );
}

/** @param {Fixture} fixture @param {string} name */
function mark({ players, scores, state, match }, name) {
  const score = scores[players.indexOf(name)];
  if (score === undefined) return h("span", `mark ${state}`, state === "playing" ? "●" : "·");
  const kind = `mark ${["loss", "draw", "win"][Math.sign(score - 0.5) + 1]}`;
  return match === null
    ? h("span", { class: kind, title: "Not played" }, score > 0 ? "+" : "−")
    : h("a", { class: kind, href: `#/match/${match}` }, pointsText(score));
}

/** @param {Tournament} tournament */
function crosstable({ standings, fixtures }) {
  const pairs = Map.groupBy(fixtures, ({ players }) => players.toSorted().join());
  /** @param {string} name @param {string} other */
  const cell = (name, other) =>
    name === other
      ? h("span", "self")
      : h(
          "span",
          "marks",
          pairs.get([name, other].sort().join())?.map((fixture) => mark(fixture, name)),
        );
  const rows = standings.map(({ rank, name }) => [
    rank,
    playerLink(name),
    ...standings.map((other) => cell(name, other.name)),
  ]);
  return table(["#", "", ...standings.map(({ rank }) => rank)], rows, "ranked cross");
}

/** The games of one pairing, or of one table. @param {Fixture[]} games @param {string[]} through */
const tie = (games, through = []) =>
  h(
    "div",
    "tie card",
    games[0].players.map((name) =>
      h(
        "div",
        through.includes(name) ? "spread through" : "spread",
        playerLink(name),
        h(
          "span",
          "marks",
          games.map((game) => mark(game, name)),
        ),
      ),
    ),
  );

/** @param {Fixture[]} fixtures */
const byTie = (fixtures) => Map.groupBy(fixtures, ({ round, table }) => `${round} ${table}`);

/** @param {Tournament} tournament */
function bracket({ fixtures, standings, total_rounds: rounds }) {
  const ties = byTie(fixtures);
  const columns = Array.from({ length: rounds }, (_, index) => {
    const left = rounds - 1 - index;
    const through = standings.filter((row) => row.rounds_won > index).map((row) => row.name);
    const places = Array.from({ length: 2 ** left }, (_, table) => ties.get(`${index + 1} ${table}`));
    const boxes = places.map((games) =>
      h(
        "div",
        "place",
        games ? tie(games, through) : h("div", "tie card open muted", index === 0 ? "Bye" : "To be decided"),
      ),
    );
    return h(
      "div",
      "round",
      h("p", "eyebrow", ["Final", "Semifinals", "Quarterfinals"][left] ?? `Round ${index + 1}`),
      boxes,
    );
  });
  return h("div", "bracket scroll", columns);
}

/** Whether its page lists the latest rounds, and not all. @param {Headline} tournament */
const isListed = ({ format, entrants }) =>
  format === "tables" || (format !== "knockout" && entrants > CROSSTABLE_ENTRANTS);

/** With the fixtures that its page shows. @param {string} name @param {AbortSignal} signal */
async function getTournament(name, signal) {
  /** @type {(from: number) => Promise<Tournament>} */
  const page = (from) => get(`tournaments/${name}?from=${from}`, signal);
  const tournament = await page(0);
  if (tournament.next !== null && isListed(tournament)) {
    const from = STRIDE * (Math.floor(tournament.decided / STRIDE) - 1);
    return from > 0 ? page(from) : tournament;
  }
  while (tournament.next !== null) {
    const more = await page(tournament.next);
    tournament.fixtures.push(...more.fixtures);
    tournament.next = more.next;
  }
  return tournament;
}

/** @param {Tournament} tournament */
function pairings(tournament) {
  const { format, fixtures } = tournament;
  if (format === "knockout") return section("Bracket", bracket(tournament));
  if (!isListed(tournament)) return section("Crosstable", crosstable(tournament));
  const begun = fixtures.filter(({ state }) => state !== "pending").slice(-FIXTURES_LISTED);
  const rounds = [...Map.groupBy(begun, ({ round }) => round)].reverse();
  return h(
    "div",
    "stack loose",
    rounds.map(([round, games]) =>
      section(
        `Round ${round}`,
        h(
          "div",
          "ties",
          [...byTie(games).values()].map((pairing) => tie(pairing)),
        ),
      ),
    ),
  );
}

/** @type {Page} */
export async function tournament(main, name, signal) {
  const parts = [h("div"), h("div"), h("div"), h("div")];
  /** @type {Overview} */
  const { ports } = await get("overview", signal);
  for (; ; await pause(REFRESH_MS, signal)) {
    const cup = await getTournament(name, signal);
    /** @type {{matches: Match[]}} */
    const { matches: live } = await get(`matches?tournament=${name}&live=true&limit=8`, signal);
    const about = h(
      "span",
      {},
      `${cup.game} · ${capitalised(cup.format)} · ${cup.entrants} entrants`,
      badge(cup.state),
    );
    update(
      parts[0],
      h("div", "spread", heading(about, cup.name), h("a", { class: "more", href: `#/projector/${name}` }, "Projector")),
      cup.state === "open" && command(adapterCommand(ports, cup.game, `--tournament ${cup.name}`)),
    );
    update(
      parts[1],
      cup.entrants > 0
        ? section("Standings", standings(cup), h("small", "muted", `Ranked by ${cup.ranking}, then seed.`))
        : empty("No entrants yet", "Run the command above to enter."),
    );
    update(parts[2], cup.fixtures.length > 0 && pairings(cup));
    update(parts[3], live.length > 0 && section("Live now", matchList(live)));
    if (!parts[0].isConnected) main.replaceChildren(...parts);
  }
}

/** @type {Page} */
export async function tournaments(main, _argument, signal) {
  const list = tournamentList([]);
  /** @param {number} from */
  async function load(from) {
    /** @type {{tournaments: Headline[], next: number | null}} */
    const page = await get(`tournaments?from=${from}`, signal);
    list.append(...tournamentList(page.tournaments).children);
    return page.next;
  }
  const button = more(await load(0), load);
  const none = empty(
    "No tournament yet",
    "The organiser creates one on the server:",
    command("matchline tournament create cup --game pentago --format swiss"),
  );
  main.replaceChildren(heading("Newest first", "Tournaments"), list.hasChildNodes() ? list : none, button);
}
