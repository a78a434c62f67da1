import { get } from "../api.js";
import { badge, h, update, versionMark } from "../dom.js";
import { faultList, faultRows, linkButton } from "../faults.js";
import { queryParams, setQueryParams } from "../query-params.js";
import { followMatch } from "../match-feed.js";
import { playerLink } from "../parts.js";
import { matchHeading, venueAndDate } from "../playback.js";
import { showTranscript } from "../transcript.js";

/** @typedef {import("../playback.js").Playback} Playback */

/** @param {Match} match @param {(seat: number) => void} transcript */
function matchDetails(match, transcript) {
  const seats = match.players.map((name, seat) =>
    h(
      "span",
      {},
      playerLink(name),
      versionMark(match.versions[seat]),
      " ",
      match.results && badge(match.results[seat]),
      match.faults?.[seat] && badge("loss", match.faults[seat] ?? ""),
      " ",
      match.results && linkButton("lines", `The lines of ${name}`, () => transcript(seat)),
    ),
  );
  const settings = Object.entries({
    ...match.settings,
    ...(match.seed && { seed: match.seed }),
  }).map((pair) => pair.join("="));
  const keys =
    "Space plays, ← → step, ↑ ↓ change the speed. Pause, and the address links to that moment.";
  return h(
    "details",
    "facts",
    h("summary", "muted", "Players, settings and keys"),
    h("p", "badges", seats),
    h("code", "muted", settings.join(" ")),
    h("p", "muted", keys),
    h("p", {}, h("a", { class: "more", href: `#/game/${match.game}` }, `About ${match.game}`)),
  );
}

/** @param {string} name */
function chosenNumber(name) {
  const text = queryParams().get(name) ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/** @type {Page} */
export async function match(main, id, signal) {
  if (!/^\d+$/.test(id)) throw new Error("A match is found by its number.");
  let linkedFrame = chosenNumber("at");
  const faults = faultList();
  /** @type {Match} */
  let shown;
  /** @type {FramePage | undefined} */
  let latestPage;
  /** @type {Playback | undefined} */
  let playback;

  /** @param {number} seat */
  function transcript(seat) {
    showTranscript(shown.players[seat], get(`matches/${id}/seats/${shown.players[seat]}`, signal));
  }

  function drawFaults() {
    const actions = {
      jump: latestPage?.total
        ? (/** @type {FaultReport} */ { seat, frame }) => playback?.showSeat(seat, frame)
        : undefined,
      // A seat's transcript is private until the match ends.
      transcript: shown.results && transcript,
    };
    update(faults, faultRows(shown, latestPage?.faults, actions));
  }

  /** @param {Match} match @param {HTMLElement} container */
  function layOut(match, container) {
    shown = match;
    if (!match.cut_off) latestPage = undefined;
    drawFaults();
    main.replaceChildren(
      matchHeading(match, playerLink, venueAndDate(match)),
      faults,
      container,
      matchDetails(match, transcript),
    );
  }

  /** @param {FramePage} page */
  function onPage(page) {
    latestPage = page;
    drawFaults();
  }

  /** @param {Playback} newPlayback */
  function opened(newPlayback) {
    playback = newPlayback;
    // A live match keeps only its latest frames, so an early moment may have to wait for the end.
    if (linkedFrame !== undefined && linkedFrame >= playback.first) {
      playback.seek(linkedFrame);
      linkedFrame = undefined;
    }
    playback.chooseSeat(chosenNumber("seat") ?? 0);
    playback.onseat = (seat) => setQueryParams({ seat });
    playback.onstop = (at) => {
      linkedFrame = undefined;
      setQueryParams({ at });
    };
  }
  await followMatch(id, layOut, opened, signal, { at: linkedFrame, onPage });
}
