// The box in which the visitor talks. It takes a line only while the server agrees on who hears it.

import { h } from "../dom.js";
import { lineField, updateLog } from "../widgets.js";
import { companyOf } from "./seat.js";
import { session } from "./session.js";

const PLACES = { lobby: "in the lobby", room: "in this room", match: "at this table" };
const MOST_NAMED = 6;

/** Those who hear the visitor, if they are the ones whom the page shows. */
function confirmedHearers() {
  const { hearers } = session.queries;
  return hearers?.place === session.place ? hearers : null;
}

function audienceText() {
  const hearers = confirmedHearers();
  const { seat, canRematch } = session.state;
  const place = PLACES[session.place];
  if (!hearers) return seat && !canRematch ? "This table has closed." : "Asking who is here…";
  if (hearers.count === 0) return `Nobody else is ${place} to hear you.`;
  const names = hearers.names.slice(0, MOST_NAMED);
  const more = hearers.count > names.length ? `, and ${hearers.count - names.length} more` : "";
  return `Heard by everyone ${place}: ${names.join(", ")}${more}.`;
}

export function talkBox() {
  const log = h("div", { class: "chat", role: "log", tabindex: 0, "aria-label": "Talk" });
  const audience = h("small", "muted audience");
  const entry = lineField("Say something", "Say", (text) => {
    if (text.trim() && confirmedHearers()) session.command(`@say ${text}`);
  });
  entry.input.maxLength = 300;
  const element = h("section", "card stack tight talk-box", log, entry.element, audience);

  /** @param {boolean} isWanted */
  function draw(isWanted) {
    const { seat, talk } = session.state;
    const isAlone = seat && companyOf(seat).length === 0;
    element.hidden = !isWanted || isAlone || session.queries.hearers === null;
    if (element.hidden) return;
    entry.input.disabled = !confirmedHearers();
    audience.textContent = audienceText();
    const lines = talk.filter(({ place }) => place === session.place);
    updateLog(
      log,
      lines.map(({ from, text }) => h("p", {}, h("b", {}, from), " ", text)),
    );
  }
  return { element, draw };
}
