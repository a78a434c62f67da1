// Everyone's results against everyone, in a small round robin.

import { h } from "../dom.js";
import { playerLink, section, table } from "../parts.js";
import { legend, marks } from "./marks.js";
import { rankText } from "./formatting.js";

export const MOST_IN_CROSSTABLE = 20;

/** @param {Tournament} tournament with all its fixtures */
export function crosstable({ standings, fixtures }) {
  const pairs = Map.groupBy(fixtures, ({ players }) => players.toSorted().join());
  /** @param {string} name @param {string} other */
  const cell = (name, other) =>
    name === other ? h("span", "self") : marks(pairs.get([name, other].sort().join()) ?? [], name);
  const rows = standings.map((row) => [
    rankText(row),
    playerLink(row.name),
    ...standings.map((other) => cell(row.name, other.name)),
  ]);
  const header = [
    "#",
    "Entrant",
    ...standings.map(({ rank, name }) => h("span", { title: name }, rank)),
  ];
  return section(
    "Crosstable",
    table(
      header,
      rows,
      "ranked cross",
      standings.map(({ name }) => name),
    ),
    legend(fixtures),
  );
}
