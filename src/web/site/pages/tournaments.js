import { get } from "../api.js";
import { emptyState } from "../dom.js";
import { copyableCommand } from "../joining.js";
import { keepFresh } from "../live.js";
import { pageQuery, showMore } from "../paging.js";
import { heading, tournamentList } from "../parts.js";

const STEP = 50;

/** @type {Page} */
export async function tournaments(main, _argument, signal) {
  async function draw() {
    /** @type {{tournaments: TournamentSummary[], next: number | null}} */
    const page = await get(`tournaments?${pageQuery(STEP, "from")}`, signal);
    const none = emptyState(
      "No tournament yet",
      "The organiser creates one on the server:",
      copyableCommand("matchline tournament create cup --game GAME --format swiss"),
    );
    return [
      heading("Newest first", "Tournaments"),
      page.tournaments.length > 0 ? tournamentList(page.tournaments) : none,
      showMore(page.tournaments.length, page.next, STEP, "from"),
    ];
  }
  await keepFresh(main, draw, signal);
}
