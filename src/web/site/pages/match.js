import { isStaff, siteSession } from "../account.js";
import { get, getGames, pause } from "../api.js";
import { logButton } from "../bot/matches.js";
import { badge, h, update, versionMark } from "../dom.js";
import { faultList, faultRows, linkButton } from "../faults.js";
import { settingsText } from "../game-settings.js";
import { keepFresh } from "../live.js";
import { queryParams, setQueryParams } from "../query-params.js";
import { followMatch } from "../match-feed.js";
import { isAborted, matchHeading, venueAndDate } from "../match-heading.js";
import { hasOtherRules, seatLink } from "../parts.js";
import { decisionNotice, entrantOf } from "../tournament/decision.js";
import { getWholeReport } from "../tournament/reports.js";
import { showTranscript } from "../transcript.js";

/** @typedef {import("../playback.js").Playback} Playback */

const SEAL_POLL_MS = 1500;

/**
 * A seat's transcript is private until the match has ended and is not sealed.
 * @param {Match} match
 */
const hasTranscripts = (match) => Boolean(match.results) && !match.sealed;

/**
 * A hosted bot's stderr is for its author and for staff.
 * @param {Match} match
 * @param {number} seat
 */
const hasLog = (match, seat) =>
  hasTranscripts(match) &&
  Boolean(match.versions[seat]) &&
  (isStaff() || match.players[seat] === siteSession.account?.name);

/**
 * @param {Match} match
 * @param {GameEntry | undefined} game
 * @param {(seat: number) => void} transcript
 */
function matchDetails(match, game, transcript) {
  const seats = match.players.map((name, seat) =>
    h(
      "span",
      {},
      seatLink(match, seat),
      versionMark(match.versions[seat]),
      " ",
      match.results && badge(match.results[seat]),
      match.faults?.[seat] && badge("loss", match.faults[seat] ?? ""),
      " ",
      hasTranscripts(match) && linkButton("lines", `The lines of ${name}`, () => transcript(seat)),
      " ",
      hasLog(match, seat) && logButton(match, name),
    ),
  );
  const settings = Object.entries({ ...match.settings, ...(match.seed && { seed: match.seed }) });
  const keys =
    "Space plays, ← → step, ↑ ↓ change the speed. Pause, and the address links to that moment.";
  const hasKeys = match.has_frames && !match.sealed;
  return h(
    "details",
    "facts",
    h("summary", "muted", hasKeys ? "Players, settings and keys" : "Players and settings"),
    h("p", "badges", seats),
    h("p", "muted settings", settingsText(match.game, settings)),
    hasKeys && h("p", "muted", keys),
    hasOtherRules(match, game) &&
      h("p", "muted other-rules", "It was played by other rules than the game's page has now."),
    h("p", {}, h("a", { class: "more", href: `#/game/${match.game}` }, `About ${match.game}`)),
  );
}

/** @param {string} name */
function chosenNumber(name) {
  const text = queryParams().get(name) ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/**
 * Keeps an element current with what the organiser has made of a tournament's aborted match.
 * @param {HTMLElement} container
 * @param {Match} match
 * @param {AbortSignal} signal
 */
async function followDecision(container, match, signal) {
  const { tournament } = match;
  if (!tournament || !isAborted(match)) return;
  const query = { player: entrantOf(match) };
  const draw = async () => [decisionNotice(match, await getWholeReport(tournament, query, signal))];
  await keepFresh(container, draw, signal);
}

/** @param {string} id @param {AbortSignal} signal */
async function untilUnsealed(id, signal) {
  /** @type {() => Promise<Match>} */
  const fetchMatch = () => get(`matches/${id}`, signal);
  do await pause(SEAL_POLL_MS, signal);
  while ((await fetchMatch()).sealed);
}

/** @type {Page} */
export async function match(main, id, signal) {
  if (!/^\d+$/.test(id)) throw new Error("A match is found by its number.");
  let linkedFrame = chosenNumber("at");
  const games = await getGames(signal);
  const faults = faultList();
  const decision = h("div", "decisions");
  const linkNotice = h("p", { class: "notice", role: "status", hidden: "" });
  /** @type {Match} */
  let shown;
  /** @type {FramePage | undefined} */
  let latestPage;
  /** @type {Playback | undefined} */
  let playback;

  /** @param {number} seat @param {number} [frame] */
  function transcript(seat, frame) {
    const player = shown.players[seat];
    showTranscript(player, get(`matches/${id}/seats/${player}`, signal), playback, frame);
  }

  /** @param {number} seat */
  function transcriptOfMoment(seat) {
    if (playback?.playing) playback.toggle();
    transcript(seat, playback?.shown);
  }

  function drawFaults() {
    const actions = {
      jump: latestPage?.total
        ? (/** @type {FaultReport} */ { seat, frame }) => playback?.showSeat(seat, frame)
        : undefined,
      transcript: hasTranscripts(shown) ? transcript : undefined,
    };
    update(faults, faultRows(shown, latestPage?.faults, actions));
  }

  /** @param {Match} match @param {HTMLElement} container */
  function layOut(match, container) {
    shown = match;
    if (!match.cut_off) latestPage = undefined;
    drawFaults();
    const heading = matchHeading(match, {
      playerAt: (seat) => seatLink(match, seat),
      linksTournament: true,
      more: venueAndDate(match),
    });
    heading.append(decision, linkNotice);
    const game = games.find(({ name }) => name === match.game);
    main.replaceChildren(heading, faults, container, matchDetails(match, game, transcriptOfMoment));
  }

  /** @param {FramePage} page */
  function onPage(page) {
    latestPage = page;
    drawFaults();
  }

  /** @param {number | ""} at */
  function noteMoment(at) {
    linkedFrame = undefined;
    linkNotice.hidden = true;
    setQueryParams({ at });
  }

  /** @param {Playback} opened */
  function showLinkedFrame(opened) {
    if (linkedFrame === undefined) return;
    const isMissing = opened.live && (linkedFrame < opened.first || linkedFrame >= opened.total);
    linkNotice.hidden = !isMissing;
    linkNotice.textContent =
      "This is the match as it stands now. The moment of your link is shown when it has ended.";
    if (isMissing) return;
    opened.seek(linkedFrame);
    linkedFrame = undefined;
  }

  /** @param {Playback} newPlayback */
  function opened(newPlayback) {
    playback = newPlayback;
    if (hasTranscripts(shown)) playback.openTranscript = transcriptOfMoment;
    showLinkedFrame(playback);
    playback.chooseSeat(chosenNumber("seat") ?? 0);
    playback.onseat = (seat) => setQueryParams({ seat });
    playback.onstop = noteMoment;
    playback.onplay = () => noteMoment("");
  }

  /** Gives the match as it is shown in the end. */
  async function follow() {
    await followMatch(id, layOut, opened, signal, { at: linkedFrame, onPage });
    return shown;
  }

  const ended = await follow();
  await Promise.all([
    followDecision(decision, ended, signal),
    ended.sealed && untilUnsealed(id, signal).then(follow),
  ]);
}
