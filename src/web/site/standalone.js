// Starts a one-file replay.

import { emptyState, update } from "./dom.js";
import { faultList, faultRows } from "./faults.js";
import { replayFileStage } from "./games/replay-file.js";
import { matchHeading, venueAndDate } from "./match-heading.js";
import { Playback } from "./playback.js";
import { showTranscript } from "./transcript.js";
import { viewerFor } from "./viewers.js";

/** @typedef {{from: number, picture: string, lines: string | null}} PackedPage */

/**
 * @typedef {object} EmbeddedReplay
 * @property {Match} match
 * @property {string | null} viewer
 * @property {string | null} file the game's own replay file, in base64
 * @property {Transcript[]} transcripts
 * @property {PackedPage[]} packed
 * @property {FramePage} page
 */

/** @type {EmbeddedReplay} */
const replay = JSON.parse(document.getElementById("replay")?.textContent ?? "");
const viewerSource = replay.viewer === null ? null : { srcdoc: replay.viewer };
const replayViewer = viewerFor(replay.match.game, viewerSource);

/** @param {string} base64 */
const blobOf = (base64) =>
  new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);

function stageWithoutFrames() {
  if (replay.match.has_frames)
    return emptyState("Nothing to show", "The match ended before the game showed anything.");
  const file = blobOf(replay.file ?? "");
  return replayFileStage(replay.match, viewerSource, URL.createObjectURL(file), () =>
    file.arrayBuffer(),
  );
}

/** @param {string} base64 */
async function decompress(base64) {
  const stream = blobOf(base64).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * The page that has a frame.
 * @param {number} frame
 */
async function unpackPage(frame) {
  const { from, picture, lines } =
    replay.packed.findLast(({ from }) => from <= frame) ?? replay.packed[0];
  const frames = replayViewer.unpack?.(
    await decompress(picture),
    lines === null ? null : await decompress(lines),
  );
  return { ...replay.page, from, frames: frames ?? [] };
}

/**
 * The address ends in `#FRAME`, or in `#FRAME/SEAT`.
 * @param {Playback} playback
 */
function keepInAddress(playback) {
  function follow() {
    const [frame, seat] = location.hash.slice(1).split("/").map(Number);
    playback.showSeat(seat || 0, Math.floor(frame) || 0);
  }
  function note() {
    const seat = playback.seat > 0 ? `/${playback.seat}` : "";
    history.replaceState(null, "", `#${playback.wantedFrame()}${seat}`);
  }
  if (location.hash) follow();
  else playback.setPlaying(true);
  addEventListener("hashchange", follow);
  playback.onstop = note;
  playback.onseat = note;
  playback.onplay = () => history.replaceState(null, "", location.href.split("#")[0]);
}

function startReplay() {
  const { match, page, transcripts } = replay;
  const fetchPage = replay.packed.length > 0 ? unpackPage : undefined;
  const { signal } = new AbortController();
  const playback =
    page.total > 0 ? new Playback(match, replayViewer, page, signal, fetchPage) : undefined;
  const faults = faultList();
  const rows = faultRows(match, page.faults, {
    jump: playback && (({ seat, frame }) => playback.showSeat(seat, frame)),
    transcript: (seat) =>
      showTranscript(match.players[seat], Promise.resolve(transcripts[seat]), playback),
  });
  update(faults, rows);
  const stage = playback?.element ?? stageWithoutFrames();
  document
    .querySelector("main")
    ?.append(matchHeading(match, { more: venueAndDate(match) }), faults, stage);
  document.title = `${match.players.join(" vs ")} · Matchline`;
  if (playback) keepInAddress(playback);
}

startReplay();
