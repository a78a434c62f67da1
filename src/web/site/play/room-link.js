// The page that a friend's link opens. It says what the server has in that room at this moment.

import { capitalised, h } from "../dom.js";
import { heading } from "../parts.js";
import { button } from "../widgets.js";
import { identityCard } from "./identity.js";
import { joinRequest } from "./requests.js";
import { session } from "./session.js";
import { termsText } from "./terms.js";

/**
 * @param {string} room
 * @param {GameEntry} linkedGame
 * @param {Overview} overview
 * @param {() => void} redraw
 * @returns {LobbyLayout}
 */
export function drawInvitation(room, linkedGame, overview, redraw) {
  const fields = session.queries.rooms.get(room);
  if (fields === undefined) return { top: [heading("An invitation", "Looking for the room…")] };
  const elsewhere = h(
    "a",
    { class: "action", href: `#/play/${linkedGame.name}` },
    "Play someone else",
  );
  if (fields === null) {
    const why =
      "Its match has begun, or whoever sent it has left the room. If they come back, this page lets you in.";
    return {
      top: [heading("An invitation", "Nobody is waiting in this room", h("p", "muted", why))],
      left: [h("div", "inline", elsewhere)],
    };
  }
  const { game, players, seats, name, ...terms } = fields;
  const names = players.split(",");
  const join = () => session.ask(joinRequest(game, name));
  const title = heading(
    "You are invited",
    `${capitalised(game)} with ${names[0]}`,
    h("p", "muted", `${names.length} of ${seats} seats are taken: ${names.join(", ")}.`),
    h("p", "muted", termsText(game, terms, redraw)),
  );
  const left = [
    identityCard(overview),
    h(
      "div",
      "inline wrapping",
      button("Take a seat", join, { kind: "primary" }),
      h("a", { class: "action", href: `#/game/${game}` }, "Rules"),
      elsewhere,
    ),
  ];
  return { top: [title], left };
}
