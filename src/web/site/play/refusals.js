// The lobby's refusals in the page's words, where the server's own advise a command to type.

import { settingLabel } from "../game-settings.js";
import { errorText } from "../outcome.js";

/**
 * @param {ServerLine} error
 * @param {{name: string, game?: string, opponent?: string}} asked the visitor's name, and her request
 */
export function refusalText({ fields: { code, reason }, text }, { name, game = "", opponent }) {
  /** By reason, or else by code. @type {Record<string, string>} */
  const texts = {
    "name-in-use": `Someone else is here as ${name}. Choose another name. If that was a tab of yours, its name is soon free.`,
    "name-taken": `${name} is a registered name. Sign in, give its token, or choose another name.`,
    "no-guests": "Only registered names may play here. Sign in, or give your name and its token.",
    private: "This server is private. Sign in first.",
    absent: `${opponent} is not here. A friend must open Play on this site, and take that name.`,
    "not-open": `${opponent} is a bot that takes no challenges in this game.`,
    "no-house": "This game has no house bots for the other seats. Invite your friends to a room.",
    "no-challenge": `The challenge of ${opponent} no longer stands.`,
    "no-rematch": "The server no longer remembers that match. Start a new game.",
    "no-room": "That room has closed: its match has begun, or its players have left.",
    "not-in-room": "The room has closed.",
    "room-mismatch": "Others have opened this room for another match. Invite your friend again.",
    "already-seated": `${name} has a seat in this room already. Choose another name.`,
    shutdown: "The server was stopping, so it took no new match.",
    waiting: "You are waiting for another match. Stop that first.",
    "in-match": "You are in a match. Finish it first.",
  };
  const byLabel = text
    .replace(/^\S+(?= cannot be )/, (key) => settingLabel(game, key))
    .replace(/\bseats=(\d+)/, "$1 players");
  return texts[reason] ?? texts[code] ?? errorText(code === "bad-setting" ? byLabel : text);
}

/** @param {string} reason of `@unqueued` @param {string} [opponent] */
export function waitEndingText(reason, opponent) {
  /** @type {Record<string, string>} */
  const texts = {
    declined: `${opponent} has declined.`,
    unanswered: `${opponent} did not answer in time.`,
    "opponent-left": `${opponent} has left.`,
    shutdown: "The server was stopped, and that ended the wait.",
    "room-changed": "The match could not start, and others have taken the room.",
  };
  return texts[reason] ?? "The server has ended the wait.";
}
