import { get, getGames } from "../api.js";
import { statusBadges } from "../bot/versions.js";
import { displayName } from "../display-names.js";
import { capitalised, emptyState, h, svg } from "../dom.js";
import { keepFresh } from "../live.js";
import { heading, matchesLink, playerLink, resultCounts, section, table } from "../parts.js";
import { shortTime } from "../times.js";
import { ratingText } from "./ladder.js";
import { filteredMatches } from "./matches.js";

const WIDTH = 640;
const HEIGHT = 240;
const MARGIN = 52;

/**
 * The rating after each match, in a band of its uncertainty.
 * @param {Profile["history"]} history
 */
function plot(history) {
  const points = history.map(([played, rating, uncertainty]) => ({ played, rating, uncertainty }));
  // A line needs two points, so a single rating is drawn level from match 0.
  if (points.length === 1) points.unshift({ ...points[0], played: 0 });
  const first = points[0].played;
  const last = points[points.length - 1].played;
  const lowest = Math.min(...points.map(({ rating, uncertainty }) => rating - uncertainty));
  const highest = Math.max(...points.map(({ rating, uncertainty }) => rating + uncertainty));
  const low = 100 * Math.floor(lowest / 100);
  const high = 100 * Math.ceil(highest / 100);
  /** @param {number} played */
  const x = (played) => MARGIN + ((WIDTH - MARGIN) * (played - first)) / (last - first);
  /** @param {number} rating */
  const y = (rating) => 14 + ((HEIGHT - 44) * (high - rating)) / (high - low);
  /** @param {number} side 1 for the top of the band, -1 for its bottom, 0 for the rating */
  const edge = (side) =>
    points.map(
      ({ played, rating, uncertainty }) => `${x(played)},${y(rating + side * uncertainty)}`,
    );
  const levels = [0, 1, 2, 3, 4].map((step) => low + (step * (high - low)) / 4);
  return svg(
    "svg",
    {
      class: "plot",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "Rating history",
    },
    levels.flatMap((level) => [
      svg("line", { x1: MARGIN, x2: WIDTH, y1: y(level), y2: y(level) }),
      svg("text", { x: 0, y: y(level) + 4 }, level),
    ]),
    svg("polygon", { points: [...edge(1), ...edge(-1).reverse()].join(" ") }),
    svg("polyline", { points: edge(0).join(" ") }),
    svg(
      "text",
      { x: WIDTH, y: HEIGHT - 4, "text-anchor": "end" },
      `${last} rated ${last === 1 ? "match" : "matches"}`,
    ),
  );
}

/** @param {Player} player @param {Profile} profile */
function gameSection(
  { name: player, season, versions },
  { game, rating, history, opponents, faults },
) {
  const version = versions.findLast((bot) => bot.game === game && bot.status === "ready")?.version;
  const scope = [
    "Won, drawn and lost in this season's rated matches.",
    version && ` Each hosted version is rated afresh, and the latest is ${version}.`,
  ];
  const rated = { player, game, rated: "true" };
  const faultLinks = Object.entries(faults).map(([fault, count]) =>
    h(
      "a",
      { class: "badge loss figure", href: matchesLink({ player, game, fault }) },
      `${count} × ${fault}`,
    ),
  );
  const summary = rating
    ? [
        h("span", "big", ratingText(rating)),
        resultCounts(rating, { ...rated, season: String(season) }),
      ]
    : [
        h("span", {}, "Not rated this season"),
        season > 1 &&
          h(
            "a",
            { class: "figure", href: `#/ladder/${game}?season=${season - 1}` },
            `The ladder of season ${season - 1}`,
          ),
      ];
  const figures = h(
    "div",
    "card padded stack",
    h("div", "spread", summary),
    rating && h("small", "muted", scope),
    history.length > 0 && plot(history),
    h("p", "badges muted", faultLinks.length > 0 ? ["Faults:", ...faultLinks] : "No faults"),
    h(
      "small",
      "muted",
      "Faults count in every match that you may see, rated or not, except challenges to a hosted bot. Old unrated matches may no longer be kept.",
    ),
  );
  const meetings =
    opponents.length > 0 &&
    h(
      "div",
      "stack tight",
      table(
        ["Against", "Won / drawn / lost"],
        opponents.map((opponent) => [
          playerLink(opponent.name),
          resultCounts(opponent, { ...rated, opponent: opponent.name }),
        ]),
        "",
        opponents.map(({ name }) => name),
      ),
      h("small", "muted", "Rated matches of all seasons, against the opponents met most often."),
    );
  return section(capitalised(game), h("div", "columns", figures, meetings));
}

/**
 * The newest first. Others are told only which version is in play, and get no table.
 * @param {Player} player
 */
function versionTable({ name, versions }) {
  const rows = versions
    .filter((bot) => "submitted" in bot)
    .toReversed()
    .map((bot) => [
      h("a", { class: "figure", href: `#/bot/${bot.game}?player=${name}` }, bot.game),
      bot.version,
      shortTime(bot.submitted),
      h("span", "badges", statusBadges(bot)),
      resultCounts(bot),
    ]);
  const header = ["Game", "Version", "Handed in", "Status", "Rated and tournament matches"];
  return rows.length > 0 && section("Hosted versions", table(header, rows, ""));
}

/** @param {Player} player */
function tournamentLinks({ tournaments }) {
  const links = tournaments.map((name) =>
    h("a", { class: "more", href: `#/tournament/${name}` }, name),
  );
  return links.length > 0 && section("Tournaments", h("nav", "badges", links));
}

/** @param {string} player @param {VersionInPlay[]} versions @param {AbortSignal} signal */
async function challengeLinks(player, versions, signal) {
  const inPlay = versions.filter((bot) => bot.in_play);
  if (inPlay.length === 0) return false;
  const games = await getGames(signal);
  const links = inPlay
    .filter((bot) => games.some((game) => game.name === bot.game && game.has_turns))
    .map(({ game }) =>
      h(
        "a",
        { class: "action primary", href: `#/play/${game}?vs=${player}` },
        `Challenge this bot at ${capitalised(game)}`,
      ),
    );
  return links.length > 0 && h("nav", "badges", links);
}

/** @type {Page} */
export async function player(main, name, signal) {
  async function draw() {
    /** @type {Player} */
    const profile = await get(`players/${name}`, signal);
    const games = profile.games.map((game) => gameSection(profile, game));
    const narrow = h(
      "a",
      { class: "more", href: matchesLink({ player: profile.name }) },
      "Narrow these matches",
    );
    return [
      heading("Player", h("span", {}, profile.name, displayName(profile.name))),
      await challengeLinks(profile.name, profile.versions, signal),
      games.length > 0 ? games : emptyState("Not rated yet", "Ratings come from the public queue."),
      tournamentLinks(profile),
      versionTable(profile),
      section("Matches", narrow, await filteredMatches({ player: profile.name }, signal)),
    ];
  }
  await keepFresh(main, draw, signal);
}
