// The box in which the visitor talks. It takes a line only while the server agrees on who hears it.

import { h } from "../dom.js";
import { lineField, updateLog } from "../widgets.js";
import { controlsFor } from "./controls.js";
import { companyOf } from "./seat.js";
import { session } from "./session.js";

const PLACES = { lobby: "in the lobby", room: "in this room", match: "at this table" };
const MOST_NAMED = 6;
const LONGEST_LINE = 300;

/**
 * What is said where the visitor is. A friend who has left the table is still heard at it.
 * @param {TalkLine} said
 */
export function isForVisitor({ place, from, heardAtTable }) {
  const players = session.state.seat?.players ?? [];
  return place === session.place || (heardAtTable && players.includes(from));
}

/** Why the visitor cannot talk now, if that is so. */
function objection() {
  const { hearers } = session.queries;
  const { seat, canRematch } = session.state;
  if (session.isCutOff) return "Nobody can hear you until the connection is back.";
  if (hearers?.place !== session.place)
    return seat && (hearers || !canRematch) ? "This table has closed." : "Asking who is here…";
  if (!seat || seat.ending) return undefined;
  if (seat.out) return "You are out, and could give secrets away. You can talk again at the end.";
  return controlsFor(seat.game).objectionToTalk?.(seat.knowledge);
}

function audienceText() {
  const { count = 0, names = [] } = session.queries.hearers ?? {};
  const place = PLACES[session.place];
  if (count === 0) return `Nobody else is ${place} to hear you.`;
  const named = names.slice(0, MOST_NAMED);
  const more = count > named.length ? `, and ${count - named.length} more` : "";
  return `Heard by everyone ${place}: ${named.join(", ")}${more}.`;
}

/** @param {TalkLine} said */
const talkLine = ({ place, from, text }) =>
  h(
    "p",
    {},
    h("b", {}, from),
    place !== session.place && h("small", "muted", ` (${PLACES[place]})`),
    " ",
    text,
  );

export function talkBox() {
  const log = h("div", { class: "chat", role: "log", tabindex: 0, "aria-label": "Talk" });
  const audience = h("small", "muted audience");
  const entry = lineField("Say something", "Say", (text) => {
    if (text.trim()) session.command(`@say-in ${session.place} ${text}`);
  });
  entry.input.maxLength = LONGEST_LINE;
  const fields = h("fieldset", {}, entry.element);
  const element = h("section", "card stack tight talk-box", log, fields, audience);

  let place = session.place;

  /** @param {boolean} isWanted */
  function draw(isWanted) {
    // A draft for friends must not be sent to strangers.
    if (place !== "lobby" && session.place === "lobby") entry.input.value = "";
    place = session.place;
    const { seat, talk } = session.state;
    const isAlone = seat && companyOf(seat).length === 0;
    element.hidden = !isWanted || isAlone || session.queries.hearers === null;
    if (element.hidden) return;
    const reason = objection();
    fields.disabled = Boolean(reason);
    audience.textContent = reason ?? audienceText();
    updateLog(log, talk.filter(isForVisitor).map(talkLine));
  }
  return { element, draw };
}
