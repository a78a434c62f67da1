import { get } from "../api.js";
import { empty } from "../dom.js";
import { command } from "../joining.js";
import { keepFresh } from "../live.js";
import { pageQuery, showMore } from "../paging.js";
import { heading, tournamentList } from "../parts.js";

const STEP = 50;

/** @type {Page} */
export async function tournaments(main, _argument, signal) {
  async function draw() {
    /** @type {{tournaments: Headline[], next: number | null}} */
    const page = await get(`tournaments?${pageQuery(STEP, "from")}`, signal);
    const none = empty(
      "No tournament yet",
      "The organiser creates one on the server:",
      command("matchline tournament create cup --game GAME --format swiss"),
    );
    return [
      heading("Newest first", "Tournaments"),
      page.tournaments.length > 0 ? tournamentList(page.tournaments) : none,
      showMore(page.tournaments.length, page.next, STEP, "from"),
    ];
  }
  await keepFresh(main, draw, signal);
}
