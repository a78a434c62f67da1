import { get, getGames } from "../api.js";
import { emptyState, h } from "../dom.js";
import { keepFresh } from "../live.js";
import { queryParams } from "../query-params.js";
import { pageQuery, showMore } from "../paging.js";
import { gameTabs, heading, playerLink, resultCounts, table } from "../parts.js";

const STEP = 50;

/** @param {LadderEntry} entry */
export const ratingText = ({ rating, uncertainty }) =>
  h(
    "span",
    "rating",
    h("b", {}, Math.round(rating)),
    h("small", "muted", ` ± ${Math.round(uncertainty)}`),
  );

/** @param {LadderEntry[]} entries */
function ladderTable(entries) {
  const low = Math.min(...entries.map((entry) => entry.rating - entry.uncertainty));
  const span = Math.max(...entries.map((entry) => entry.rating + entry.uncertainty)) - low;
  /** @param {LadderEntry} entry */
  function range({ rating, uncertainty }) {
    const band = h("i");
    Object.assign(band.style, {
      left: `${(100 * (rating - uncertainty - low)) / span}%`,
      width: `${(200 * uncertainty) / span}%`,
    });
    return h("span", "range", band);
  }
  return table(
    ["#", "Player", "Rating", "", "Won / drawn / lost"],
    entries.map((entry) => [
      entry.rank,
      playerLink(entry.name),
      ratingText(entry),
      range(entry),
      resultCounts(entry),
    ]),
    "ranked",
    entries.map(({ name }) => name),
  );
}

/** @param {string} game @param {number} shown @param {number} current */
function seasonLinks(game, shown, current) {
  const links = Array.from({ length: current }, (_, index) => current - index).map((season) =>
    h(
      "a",
      { href: `#/ladder/${game}?season=${season}`, "aria-current": String(season === shown) },
      `Season ${season}`,
    ),
  );
  return h("nav", { class: "tabs", "aria-label": "Seasons" }, links);
}

/** @type {Page} */
export async function ladder(main, argument, signal) {
  async function draw() {
    const games = await getGames(signal);
    const game = argument || games[0].name;
    const query = pageQuery(STEP, "from");
    const season = queryParams().get("season");
    if (season) query.set("season", season);
    /**
     * @type {{ratings: LadderEntry[], next: number | null, season: number, current_season: number}}
     */
    const page = await get(`ratings/${game}?${query}`, signal);
    return [
      heading("By rating less twice its uncertainty", "Ladder"),
      h("nav", "tabs", gameTabs(games, game, "ladder")),
      page.current_season > 1 && seasonLinks(game, page.season, page.current_season),
      page.ratings.length > 0
        ? ladderTable(page.ratings)
        : emptyState(
            "Nobody is rated yet",
            "A public match is rated when all its players are registered. Give the adapter a --name.",
          ),
      showMore(page.ratings.length, page.next, STEP, "from"),
    ];
  }
  await keepFresh(main, draw, signal);
}
