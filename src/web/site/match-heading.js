// The title of a match, and how it ended.

import { badge, capitalised, h, versionMark } from "./dom.js";
import { resultText } from "./viewers.js";

/** A title of more letters has smaller type, so that the controls stay on a laptop's screen. */
const LONG_TITLE = 36;

/** @type {Record<string, string>} */
const VENUES = {
  public: "public queue",
  room: "private room",
  house: "against the house",
  local: "played locally",
};

/**
 * Whether it ended with no result for anyone. A player who leaves house bots to themselves has
 * lost, although their match is then stopped.
 * @param {Match} match
 */
export const isAborted = ({ results }) => results?.every((result) => result === "aborted");

/**
 * Where and when it was played, for `matchHeading`.
 * @param {Match} match
 */
export function venueAndDate({ venue, tournament, started }) {
  const date = new Date(started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return [
    !tournament && ` · ${VENUES[venue] ?? venue}`,
    " · ",
    h("time", { datetime: started }, date),
  ];
}

/** @param {Match} match */
function endingText(match) {
  const { players, results = [] } = match;
  const text = resultText(match);
  if (!text || !results.includes("aborted")) return text;
  if (isAborted(match)) return `Aborted, with no result: ${text}`;
  const losers = players.filter((_, seat) => results[seat] === "loss");
  return `${losers.join(", ")} lost. With no player left, the house bots did not play to the end.`;
}

/** @param {Match} match */
function resultNotice(match) {
  if (match.cut_off) {
    const why = "The server lost this match, as by a crash or a restart, and has no result for it.";
    return h(
      "p",
      { class: "notice cut-off", role: "status" },
      `${why} This is what was seen until then.`,
    );
  }
  const text = endingText(match);
  // A long result scrolls, so the keyboard must be able to focus it.
  return text && h("p", { class: "result muted", tabindex: 0 }, text);
}

/**
 * @typedef {object} HeadingOptions
 * @property {(seat: number) => Node} [playerAt] in place of the bare name
 * @property {boolean} [linksTournament]
 * @property {import("./dom.js").Child[]} [more] for the line above the title
 */

/** @param {Match} match @param {HeadingOptions} options */
export function matchHeading(match, { playerAt, linksTournament, more = [] } = {}) {
  const { tournament } = match;
  const names = match.players.flatMap((name, seat) => [
    seat > 0 && h("span", "muted", " vs "),
    playerAt?.(seat) ?? name,
    versionMark(match.versions[seat]),
  ]);
  const isNamed = match.players.length <= 3;
  const title = isNamed ? names : [`${capitalised(match.game)}, ${match.players.length} players`];
  const isLong = isNamed && match.players.join(" vs ").length > LONG_TITLE;
  const event = linksTournament
    ? h("a", { class: "figure", href: `#/tournament/${tournament}` }, tournament)
    : tournament;
  return h(
    "div",
    "heading",
    h(
      "p",
      "eyebrow",
      `${match.game} · match ${match.match}`,
      tournament && [" · ", event],
      more,
      match.live && badge("live"),
      match.cut_off && badge("aborted", "cut off"),
      match.rated && badge("rated"),
      match.sealed && badge("sealed"),
      match.void && badge("void"),
      isAborted(match) && badge("aborted"),
    ),
    h("h1", isLong ? "long-title" : "", title),
    resultNotice(match),
  );
}
