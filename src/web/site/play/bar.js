// The bar above every page: the tab's room, challenge or match, and those who invite it to one.

import { capitalised, h, update } from "../dom.js";
import { tell } from "../outcome.js";
import { button } from "../widgets.js";
import { dropInvitation } from "./invitations.js";
import { acceptRequest, rematchRequest } from "./requests.js";
import { session } from "./session.js";
import { isForVisitor } from "./talk-box.js";
import { termsText } from "./terms.js";
import { turnClock } from "./turn.js";
import { waitText } from "./waiting.js";

const REMATCH_POLL_MS = 2000;
const bar = /** @type {HTMLElement} */ (document.querySelector(".play-bar"));

const pageName = () => location.hash.split(/[/?]/)[1];

/** @param {Invitation} invitation */
function invitationRow({ from, game, terms }) {
  const { seat } = session.state;
  const isRematch = !terms || (seat?.game === game && seat.players.includes(from));
  function accept() {
    dropInvitation(session.state, from);
    if (seat && !isRematch) session.leaveMatch();
    session.ask(terms ? acceptRequest(game, from, isRematch) : rematchRequest(game));
    if (pageName() !== "play") location.hash = "#/play";
  }
  function decline() {
    dropInvitation(session.state, from);
    if (terms) session.command(`@decline ${from}`);
    else session.leaveMatch();
  }
  return h(
    "div",
    { class: "card invitation spread wrapping", role: "alert", "data-key": from },
    h(
      "span",
      "names",
      h(
        "span",
        {},
        h("b", {}, from),
        isRematch ? " asks for a rematch." : ` challenges you to ${capitalised(game)}.`,
      ),
      terms && h("small", "muted", termsText(game, terms, draw)),
    ),
    h("div", "inline", button("Accept", accept, { kind: "primary" }), button("Decline", decline)),
  );
}

/** @param {string} back @param {import("../dom.js").Child[]} content */
const statusRow = (back, ...content) =>
  h(
    "div",
    { class: "card invitation spread", "data-key": "status" },
    h("span", {}, content),
    h("a", { class: "action primary", href: "#/play" }, back),
  );

/** What goes on while the visitor reads another page. */
function status() {
  const { seat, request } = session.state;
  if (session.wait && request) return statusRow("Go back", waitText(request, session.wait));
  if (!seat || !session.isSeated) return null;
  const match = `your match of ${capitalised(seat.game)}`;
  return seat.isAsked
    ? statusRow("Go to the match", `It is your move in ${match}. `, turnClock(seat))
    : statusRow("Go to the match", `${capitalised(match)} goes on.`);
}

function draw() {
  update(
    bar,
    session.problem && h("p", { class: "notice", role: "alert" }, session.problem),
    pageName() !== "play" && status(),
    session.isSeated ? [] : session.state.invitations.map(invitationRow),
  );
}

/** A friend's words follow the visitor to other pages, and the lobby's do not. @param {TalkLine} said */
function showIfOutOfSight(said) {
  const { from, text } = said;
  const isWanted = session.place === "lobby" ? pageName() === "play" : pageName() !== "projector";
  if (!isWanted || !isForVisitor(said) || from === session.state.name) return;
  const box = document.querySelector(".talk-box")?.getBoundingClientRect();
  if (!box?.height || box.top < 0 || box.bottom > innerHeight) tell(`${from}: ${text}`);
}

/** The server does not say when a rematch of three or more is over, so its room is watched. */
function askForRematchRoom() {
  const room = session.state.invitations.find((invitation) => invitation.room)?.room;
  if (room) session.queries.askForRoom(room);
}

export function showPlayBar() {
  setInterval(askForRematchRoom, REMATCH_POLL_MS);
  session.addEventListener("change", draw);
  session.addEventListener("said", (event) =>
    showIfOutOfSight(/** @type {CustomEvent<TalkLine>} */ (event).detail),
  );
  addEventListener("hashchange", () => {
    session.problem = "";
    draw();
  });
  draw();
}
