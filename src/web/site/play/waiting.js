// The wait for a match: in a room, for an answer, or for the server to come back.

import { capitalised, h } from "../dom.js";
import { adapterSteps, titledCommand } from "../joining.js";
import { heading } from "../parts.js";
import { button } from "../widgets.js";
import { companyOf } from "./seat.js";
import { session } from "./session.js";

/** Those of a rematch's players who will not come. */
function leaversText() {
  const { seat } = session.state;
  const { hearers } = session.queries;
  if (!seat || hearers?.place !== "match") return "";
  const gone = companyOf(seat).filter((name) => !hearers.names.includes(name));
  return gone.length > 0 ? ` Not at the table: ${gone.join(", ")}.` : "";
}

/** @param {MatchRequest} request @param {Wait} wait */
export function waitText(
  { game, room, opponent, isRematch },
  { stage, taken, seats, missedSince },
) {
  const title = capitalised(game);
  if (stage === "asking") return "This page asks for the match as soon as the server answers.";
  if (stage === "interrupted") {
    const awaited = missedSince ? (opponent ?? "whoever opened the room") : "the server";
    return `The wait was cut off. It goes on if ${awaited} comes back.`;
  }
  if (room) return `Your room for ${title} is open: ${taken} of ${seats} seats are taken.`;
  if (opponent && isRematch) return `Waiting for ${opponent} to accept the rematch.`;
  if (opponent) return `Waiting for ${opponent} to take up your challenge at ${title}.`;
  if (taken < seats && isRematch)
    return `${taken} of ${seats} players are in for the rematch.${leaversText()}`;
  return "The match starts as soon as the server has it ready.";
}

/** @param {Overview} overview @param {string} game @param {string} room */
function roomInstructions(overview, game, room) {
  const { ports } = overview;
  const forBot = {
    title: "Send it in",
    words: [game, "--room", room],
    note: "It plays on its usual clock.",
  };
  const link = new URL(`#/play/${game}?room=${room}`, location.href).href;
  return h(
    "div",
    "card padded stack",
    titledCommand(
      "Send this link",
      link,
      "Click to copy it. The match starts when the room is full, and you can read other pages until then.",
    ),
    ports.lobby > 0 &&
      h(
        "details",
        { "data-key": "terminal" },
        h("summary", {}, "For a friend at a terminal"),
        titledCommand(
          "Connect",
          `nc ${location.hostname} ${ports.lobby}`,
          `Type plain, and then: join ${room}`,
        ),
      ),
    h(
      "details",
      {},
      h("summary", {}, "For a bot"),
      h("div", "stack", adapterSteps(overview, forBot)),
    ),
  );
}

/**
 * @param {MatchRequest} request
 * @param {Wait} wait
 * @param {GameEntry[]} games
 * @param {Overview} overview
 * @returns {LobbyLayout}
 */
export function drawWait(request, wait, games, overview) {
  const { game, room, isRematch, opponent } = request;
  const hasHouse = games.some(({ name, has_house: has }) => name === game && has);
  const isInRoom = wait.stage === "waiting" && (room || (isRematch && !opponent));
  const state = h("p", { class: "muted", role: "status" }, waitText(request, wait));
  const left = [
    room && wait.stage !== "asking" && roomInstructions(overview, game, room),
    h(
      "div",
      "inline wrapping",
      isInRoom &&
        hasHouse &&
        wait.taken < wait.seats &&
        button("Start with house bots", () => session.command("@fill"), { kind: "primary" }),
      button("Stop waiting", () => session.stopWaiting()),
    ),
  ];
  return { top: [heading(game, "Waiting for the match", state)], left };
}
