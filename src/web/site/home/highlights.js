// What the home page says beside its game: who leads, and what comes next.

import { get } from "../api.js";
import { capitalised, h } from "../dom.js";
import { playerLink, stateBadge } from "../parts.js";
import { counted, fieldText } from "../tournament/formatting.js";
import { deadlineText, startText } from "../tournament/summary.js";

const LEADERS = 5;

/** @param {string} title @param {import("../dom.js").Child[]} content */
const card = (title, ...content) =>
  h(
    "section",
    { class: "card padded stack highlight", "data-key": title },
    h("h2", "eyebrow", title),
    content,
  );

/**
 * The first game that has anyone on its ladder.
 * @param {GameEntry[]} games
 * @param {AbortSignal} signal
 */
export async function firstRatedGame(games, signal) {
  for (const { name } of games) if ((await topOf(name, signal)).length > 0) return name;
  return undefined;
}

/** @param {string} game @param {AbortSignal} signal @returns {Promise<LadderEntry[]>} */
const topOf = async (game, signal) =>
  (await get(`ratings/${game}?limit=${LEADERS}`, signal)).ratings;

/** @param {string | undefined} game @param {AbortSignal} signal */
export async function leaders(game, signal) {
  const rows = (game ? await topOf(game, signal) : []).map(({ rank, name, rating }) =>
    h(
      "li",
      { "data-key": name },
      h("span", "muted", rank),
      playerLink(name),
      h("b", {}, Math.round(rating)),
    ),
  );
  if (game && rows.length > 0)
    return card(
      `Leaders in ${capitalised(game)}`,
      h("ol", "leaders", rows),
      h("a", { class: "figure muted", href: `#/ladder/${game}` }, "The whole ladder"),
    );
  const advice =
    "Nobody is rated in this season yet. Two registered bots in the queue start the ladder.";
  return card("Leaders", h("p", "muted", advice));
}

/** @param {TournamentSummary} tournament */
function eventText(tournament) {
  const { state, decided } = tournament;
  if (state !== "open") return `${counted(decided, "match is", "matches are")} decided.`;
  return `${startText(tournament)} ${deadlineText(tournament)}`;
}

/** @param {Overview} overview */
export function nextEvent({ tournaments }) {
  /** @param {TournamentSummary} tournament */
  const start = (tournament) => tournament.expected_start_ms ?? Number.MAX_SAFE_INTEGER;
  const open = tournaments.filter(({ state }) => state === "open");
  const [next] = open.sort((one, other) => start(one) - start(other));
  const running = tournaments.find(({ state }) => state === "running" || state === "paused");
  /** @param {string} title @param {TournamentSummary} event */
  const eventCard = (title, event) =>
    card(
      title,
      h(
        "p",
        "badges",
        h("a", { class: "figure event", href: `#/tournament/${event.name}` }, event.name),
        stateBadge(event),
      ),
      h(
        "p",
        "muted",
        `${capitalised(event.game)}, ${event.format}, ${fieldText(event)}. `,
        eventText(event),
      ),
    );
  if (!running && !next) return [card("Next event", h("p", "muted", "None is announced."))];
  return [running && eventCard("Under way", running), next && eventCard("Next event", next)];
}
