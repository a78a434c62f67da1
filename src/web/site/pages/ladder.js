import { get, pause } from "../api.js";
import { empty, h, update } from "../dom.js";
import { heading, more, playerLink, record, table, tabs } from "../parts.js";
import { viewers } from "../viewers.js";

const REFRESH_MS = 3000;
const PAGE = 50;

/** @param {Rung} rung */
export const ratingText = ({ rating, uncertainty }) =>
  h("span", "rating", h("b", {}, Math.round(rating)), h("small", "muted", ` ± ${Math.round(uncertainty)}`));

/** @param {Rung[]} rungs */
function ladderTable(rungs) {
  const low = Math.min(...rungs.map((rung) => rung.rating - rung.uncertainty));
  const span = Math.max(...rungs.map((rung) => rung.rating + rung.uncertainty)) - low;
  /** @param {Rung} rung */
  function range({ rating, uncertainty }) {
    const band = h("i");
    Object.assign(band.style, {
      left: `${(100 * (rating - uncertainty - low)) / span}%`,
      width: `${(200 * uncertainty) / span}%`,
    });
    return h("span", "range", band);
  }
  return table(
    ["#", "Player", "Rating", "", "Results"],
    rungs.map((rung) => [rung.rank, playerLink(rung.name), ratingText(rung), range(rung), record(rung)]),
  );
}

/** @type {Page} */
export async function ladder(main, argument, signal) {
  const game = argument || Object.keys(viewers)[0];
  const place = h("div");
  /** @type {Rung[]} */
  const rungs = [];
  /** @param {number} from */
  async function load(from) {
    /** @type {{ratings: Rung[], next: number | null}} */
    const page = await get(`ratings/${game}?from=${from}&limit=${PAGE}`, signal);
    rungs.splice(from, Infinity, ...page.ratings);
    update(
      place,
      rungs.length > 0
        ? ladderTable(rungs)
        : empty(
            "Nobody is rated yet",
            "A public match is rated when all its players are registered. Give the adapter a --name.",
          ),
    );
    return page.next;
  }
  const button = more(await load(0), load);
  main.replaceChildren(
    heading("By rating less twice its uncertainty", "Ladder"),
    tabs(Object.keys(viewers), game, "ladder"),
    place,
    button,
  );
  // It stays current until the visitor asks for a second page.
  for (await pause(REFRESH_MS, signal); rungs.length <= PAGE; await pause(REFRESH_MS, signal)) await load(0);
}
