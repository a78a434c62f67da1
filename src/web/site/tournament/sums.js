// One entrant's points and tie-breaks, match by match, so that she can check her rank.

import { h } from "../dom.js";
import { showDialog } from "../forms.js";
import { table } from "../parts.js";
import { isSwiss, pointsText, roundName } from "./formatting.js";
import { marks } from "./marks.js";
import { getWholeReport } from "./reports.js";

const UNPLAYED = ["bye", "walkover", "forfeit", "sat-out"];

/** @param {Tournament} tournament */
export const oppositionRule = ({ adjusts_unplayed: adjusts, format }) =>
  [
    "A match's opposition is the opponent's points",
    format === "swiss-tables" ? ", or the average of the table's others." : ".",
    adjusts ? " For a bye, a walkover or a forfeit, it is the entrant's own points." : "",
    adjusts && isSwiss(format) ? " An opponent counts ½ more for each match that it sat out." : "",
  ].join("");

/** @param {Tournament} tournament */
export const buchholzRule = ({ matches_a_pairing: matches }) =>
  `the sum of the oppositions${matches > 1 ? `, divided by the ${matches} matches of a pairing` : ""}`;

/** @param {Tournament} report with all the entrant's fixtures @param {Standing} entrant */
function sumsTable(report, { name, points, buchholz, sonneborn_berger: sonnebornBerger }) {
  const decided = report.fixtures.filter(({ state }) => state === "decided");
  const hasTieBreaks = decided.some(({ oppositions }) => oppositions.length > 0);
  let oppositions = 0;
  const rows = decided.map((fixture) => {
    const seat = fixture.players.indexOf(name);
    const others = fixture.players.filter((other) => other !== name);
    const [opposition, score] = [fixture.oppositions[seat], fixture.scores[seat]];
    const isOwn = report.adjusts_unplayed && UNPLAYED.includes(fixture.outcomes[seat]);
    oppositions += opposition;
    const tieBreaks = () => [
      h("span", {}, pointsText(opposition), isOwn && h("small", "muted", " own points")),
      `${pointsText(opposition)} × ${pointsText(score)} = ${pointsText(opposition * score)}`,
    ];
    return [
      roundName(report, fixture.round),
      others.length > 2
        ? `${others.length} others`
        : others.join(", ") || fixture.outcomes[seat].replace("-", " "),
      marks([fixture], name),
      pointsText(fixture.points[seat]),
      ...(hasTieBreaks ? tieBreaks() : []),
    ];
  });
  const sums = [points, ...(hasTieBreaks ? [oppositions, sonnebornBerger] : [])];
  const total = ["", h("b", {}, "Sum"), "", ...sums.map((sum) => h("b", {}, pointsText(sum)))];
  const header = ["Round", "Against", "Result", "Points"];
  const card = table(
    hasTieBreaks ? [...header, "Opposition", "S-B: opposition × score"] : header,
    [...rows, total],
    "sums",
  );
  card.tabIndex = 0;
  const buchholzLine = `Buchholz is ${buchholzRule(report)}: ${pointsText(buchholz)}.`;
  return [
    card,
    hasTieBreaks && isSwiss(report.format) && h("p", {}, buchholzLine),
    hasTieBreaks && h("small", "muted", oppositionRule(report)),
  ];
}

/** @param {string} tournament @param {string} name */
export async function showSums(tournament, name) {
  const report = await getWholeReport(tournament, { player: name }, AbortSignal.timeout(30_000));
  const entrant = report.entrant;
  if (entrant) showDialog(`The figures of ${name}`, sumsTable(report, entrant));
}
