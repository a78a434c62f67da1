import { get, getGames } from "../api.js";
import { emptyState, h } from "../dom.js";
import { keepFresh } from "../live.js";
import { hasOtherRules, matchList, section } from "../parts.js";
import { bracket } from "../tournament/bracket.js";
import { crosstable, MOST_IN_CROSSTABLE } from "../tournament/crosstable.js";
import { entering, takesEntries } from "../tournament/entering.js";
import { takesEveryBot } from "../tournament/formatting.js";
import { legend, marks } from "../tournament/marks.js";
import { notices, organisersNotes } from "../tournament/notices.js";
import { chosenEntrant, pairings, pairingsQuery } from "../tournament/pairings.js";
import { getReport, getWholeReport, playerQuery } from "../tournament/reports.js";
import { standings, standingsQuery } from "../tournament/standings.js";
import { championCard, summary } from "../tournament/summary.js";

const BRACKET_ROUNDS = 5;
const LIVE_SHOWN = 8;

/** @param {Tournament} outline @param {AbortSignal} signal */
async function drawBracket({ name, total_rounds: rounds }, signal) {
  const firstRound = Math.max(1, rounds - BRACKET_ROUNDS + 1);
  const report = await getWholeReport(
    name,
    { first_round: firstRound, bracket_rounds: BRACKET_ROUNDS },
    signal,
  );
  const games = Map.groupBy(report.fixtures, ({ round, table }) => `${round} ${table}`);
  /** @type {import("../tournament/bracket.js").MarksOf} */
  const marksOf = ({ round, table, players }, side) =>
    marks(games.get(`${round} ${table}`) ?? [], players[side] ?? "");
  return section(
    "Bracket",
    bracket(report, { round: rounds, table: 0 }, firstRound, marksOf),
    legend(report.fixtures),
  );
}

/** @param {Tournament} outline @param {string | false} note @param {AbortSignal} signal */
async function drawPairings(outline, note, signal) {
  const query = pairingsQuery(outline);
  return pairings(await getReport(outline.name, query, signal), query, note);
}

/**
 * Who met whom, in the form that suits the format and the size of the field.
 * @param {Tournament} outline
 * @param {AbortSignal} signal
 */
async function drawResults(outline, signal) {
  const { name, format, entrants, total_rounds: rounds } = outline;
  if (outline.paired_rounds === 0 && outline.bracket.length === 0) return [];
  if (format === "knockout") {
    const note = `The bracket has the last ${BRACKET_ROUNDS} rounds. All ${rounds} are here.`;
    return [
      await drawBracket(outline, signal),
      rounds > BRACKET_ROUNDS && (await drawPairings(outline, note, signal)),
    ];
  }
  if (format !== "round-robin") return [await drawPairings(outline, false, signal)];
  if (entrants <= MOST_IN_CROSSTABLE)
    return [
      crosstable(await getWholeReport(name, { standings_limit: MOST_IN_CROSSTABLE }, signal)),
      await drawPairings(outline, false, signal),
    ];
  return [
    await drawPairings(
      outline,
      `A field of more than ${MOST_IN_CROSSTABLE} is too large for a crosstable.`,
      signal,
    ),
  ];
}

/** @param {string} name @param {AbortSignal} signal */
async function drawLive(name, signal) {
  /** @type {{matches: Match[], next: number | null}} */
  const { matches, next } = await get(
    `matches?tournament=${name}&live=true&limit=${LIVE_SHOWN}`,
    signal,
  );
  const more = next !== null && h("small", "muted", `These are the ${LIVE_SHOWN} that began last.`);
  return matches.length > 0 && section("Live now", matchList(matches), more);
}

/**
 * A tournament keeps the folder that it began with, while the game's page has the present one.
 * @param {Tournament} outline
 * @param {AbortSignal} signal
 */
async function drawRulesNote({ name, game }, signal) {
  const present = (await getGames(signal)).find((entry) => entry.name === game);
  if (!present?.digest) return false;
  /** @type {{matches: Match[]}} */
  const { matches } = await get(`matches?tournament=${name}&limit=1`, signal);
  const text = `Its latest match was played by other rules than the page of ${game} has now.`;
  const why = "A tournament keeps those that it began with, until the organiser says otherwise.";
  return (
    matches.some((match) => hasOtherRules(match, present)) &&
    h("p", { class: "muted other-rules", "data-key": "other-rules" }, `${text} ${why}`)
  );
}

/** @type {Page} */
export async function tournament(main, name, signal) {
  async function draw() {
    const outline = await getReport(
      name,
      { ...standingsQuery(), ...playerQuery(chosenEntrant()), limit: 1, bracket_rounds: 1 },
      signal,
    );
    const [results, live, rulesNote] = await Promise.all([
      drawResults(outline, signal),
      drawLive(name, signal),
      drawRulesNote(outline, signal),
    ]);
    // The deadline may pass during a request, and the summary must agree with this.
    const canEnter = takesEntries(outline);
    return [
      summary(outline),
      notices(outline),
      rulesNote,
      championCard(outline),
      canEnter && (await entering(outline, signal)),
      outline.standings.length > 0 && standings(outline),
      outline.entrants === 0 &&
        !takesEveryBot(outline) &&
        emptyState(canEnter ? "No entrants yet" : "No entrants"),
      organisersNotes(outline),
      ...results,
      live,
    ];
  }
  await keepFresh(main, draw, signal);
}
