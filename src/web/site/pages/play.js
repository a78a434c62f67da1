// Play in the browser: shows the lobby, the wait or the match, whichever this tab's session is in.

import { get, getGames, pause, Refusal } from "../api.js";
import { capitalised, h, update } from "../dom.js";
import { Lobby } from "../play/lobby.js";
import { Session } from "../play/session.js";
import { MatchScreen } from "../play/match-screen.js";
import { button, lineField, updateLog } from "../widgets.js";

const OPENINGS_POLL_MS = 2000;
/** It resumes as the site loads, so a seat is kept while the visitor reads another page. */
const session = new Session();

/** @param {SessionState["invitations"][0]} invitation */
function invitationRow({ from, game, terms, isRematch }) {
  const command = isRematch ? "@rematch" : `@accept ${from}`;
  const text = isRematch ? " waits for a rematch." : ` challenges you to ${capitalised(game)}.`;
  function accept() {
    if (session.state.wait) session.stopWaiting();
    session.ask({ command, game, isRepeatable: false });
  }
  return h(
    "div",
    { class: "card invitation spread wrapping", role: "alert", "data-key": from },
    h(
      "span",
      "names",
      h("span", {}, h("b", {}, from), text),
      !isRematch && h("small", "muted", terms),
    ),
    h(
      "div",
      "inline",
      button("Accept", accept, { kind: "primary" }),
      !isRematch && button("Decline", () => session.decline(from)),
    ),
  );
}

function notices() {
  const { problem, invitations } = session.state;
  return [
    problem && h("p", { class: "notice", role: "alert" }, problem),
    ...(session.isSeated ? [] : invitations.map(invitationRow)),
  ];
}

function talkBox() {
  const log = h("div", { class: "chat", role: "log", tabindex: 0, "aria-label": "Talk" });
  const entry = lineField(
    "Say something",
    "Say",
    (text) => text.trim() && session.command(`@say ${text}`),
  );
  const element = h("section", "stack", log, entry.element);
  function draw() {
    const { seat, talk } = session.state;
    const hasCompany =
      !seat || seat.players.filter((name) => !name.startsWith("house-")).length > 1;
    element.hidden = !hasCompany && talk.length === 0;
    entry.input.placeholder = session.isSeated
      ? "Say something to the table"
      : "Say something to those who are here";
    updateLog(
      log,
      talk.map(({ from, text }) =>
        from ? h("p", {}, h("b", {}, from), " ", text) : h("small", "muted", text),
      ),
    );
  }
  return { element, draw };
}

/** @type {Page} */
export async function play(main, name, signal) {
  /** @type {[GameEntry[], Overview]} */
  const [allGames, overview] = await Promise.all([getGames(signal), get("overview", signal)]);
  if (!overview.websocket) throw new Refusal("this server has turned play in the browser off.");
  const games = allGames.filter((entry) => entry.has_turns);
  const game = name ? allGames.find((entry) => entry.name === name.toLowerCase()) : games[0];
  if (!game?.served) throw new Refusal("this server has no such game.");
  if (!game.has_turns)
    throw new Refusal("this game keeps a bot's time, so it cannot be played in the browser.");
  const lobby = new Lobby(session, game, games, overview);
  const alerts = h("div", "stack alerts");
  const lobbyContainer = h("div", "stack loose");
  const matchContainer = h("div");
  const talk = talkBox();
  /** @type {MatchScreen | null} */
  let matchScreen = null;

  function draw() {
    const { request } = session.state;
    // The page stays as it is until the server has agreed, so that a refusal finds the form as it
    // was left.
    const wait = session.state.wait?.seats ? session.state.wait : null;
    const seat = wait ? null : session.state.seat;
    if (seat !== (matchScreen?.seat ?? null)) {
      matchScreen?.close();
      matchScreen = seat && new MatchScreen(session, seat, signal);
      matchContainer.replaceChildren(...(matchScreen ? [matchScreen.element] : []));
      scrollTo(0, 0);
    }
    update(alerts, notices());
    if (matchScreen) update(lobbyContainer);
    else
      update(lobbyContainer, ...(wait && request ? lobby.drawWait(request, wait) : lobby.draw()));
    matchScreen?.draw();
    talk.draw();
  }

  // A new address dismisses the result of the previous match. A reload keeps it on the screen.
  if (session.state.seat?.ending && session.state.address !== location.hash) session.leaveMatch();
  session.state.address = location.hash;
  session.onchange = draw;
  signal.addEventListener("abort", () => {
    session.onchange = () => {};
    if (!session.isSeated && !location.hash.startsWith("#/play/") && location.hash !== "#/play")
      session.quit();
  });
  main.replaceChildren(alerts, lobbyContainer, matchContainer, talk.element);
  draw();
  for (;;) {
    if (!session.state.seat && !session.state.wait && !document.hidden) session.refreshOpenings();
    await pause(OPENINGS_POLL_MS, signal);
  }
}
