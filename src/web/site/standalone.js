// Starts a one-file replay.

import { Theatre, matchHeading } from "./theatre.js";

/** @type {{match: Match, page: FramePage}} */
const replay = JSON.parse(document.getElementById("replay")?.textContent ?? "");
const theatre = new Theatre(replay.match, replay.page, new AbortController().signal);
document.querySelector("main")?.append(matchHeading(replay.match), theatre.element);
document.title = `${replay.match.players.join(" vs ")} · Matchline`;
theatre.onrest = (/** @type {number} */ frame) => history.replaceState(null, "", `#${frame}`);
if (location.hash) theatre.seek(Number(location.hash.slice(1)) || 0);
else theatre.setPlaying(true);
