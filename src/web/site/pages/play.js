// Play in the browser: shows the lobby, the wait or the match, whichever this tab's session is in.

import { get, getGames, pause, Refusal } from "../api.js";
import { h, update } from "../dom.js";
import { drawInvitation } from "../play/room-link.js";
import { Lobby } from "../play/lobby.js";
import { MatchScreen } from "../play/match-screen.js";
import { companyOf } from "../play/seat.js";
import { session } from "../play/session.js";
import { talkBox } from "../play/talk-box.js";
import { drawWait } from "../play/waiting.js";
import { queryParams, setQueryParams } from "../query-params.js";

const POLL_MS = 2000;
/** While the page lacks an answer that it needs. */
const EAGER_POLL_MS = 100;

/**
 * An address may hold anything, and a command must stay one line.
 * @param {string} key
 */
const nameInAddress = (key) => (queryParams().get(key) ?? "").replace(/[^\w.-]/g, "");

/**
 * A result stays on the screen through a reload. With friends at the table, it stays until the
 * visitor asks for something else.
 * @param {string} game in the address
 */
function leaveStaleResult(game) {
  const { seat, address, wait, canRematch } = session.state;
  session.state.address = location.hash;
  if (!seat?.ending || wait || address === location.hash) return;
  const asksForOther = (game && game !== seat.game) || queryParams().has("vs");
  if (nameInAddress("room")) return;
  if (asksForOther || !canRematch || companyOf(seat).length === 0) session.leaveMatch();
}

/** @param {string} name @param {AbortSignal} signal */
async function load(name, signal) {
  /** @type {[GameEntry[], Overview]} */
  const [allGames, overview] = await Promise.all([getGames(signal), get("overview", signal)]);
  if (!overview.websocket) throw new Refusal("this server has turned play in the browser off.");
  const games = allGames.filter((entry) => entry.has_turns);
  const latest = games.find((entry) => entry.name === session.state.request?.game);
  const entry = name ? allGames.find((it) => it.name === name) : (latest ?? games[0]);
  if (!entry?.served) throw new Refusal("this server has no such game.");
  if (!entry.has_turns)
    throw new Refusal("this game keeps a bot's time, so it cannot be played in the browser.");
  /** @type {GameDetails} */
  const game = await get(`games/${entry.name}`, signal);
  return { game, games, overview };
}

/** @type {Page} */
export async function play(main, name, signal) {
  const { game, games, overview } = await load(name.toLowerCase(), signal);
  const lobby = new Lobby(game, games, overview, nameInAddress("vs"));
  const [top, left, right] = [1, 2, 3].map(() => h("div", "stack loose"));
  const aside = h("div", "stack", right);
  const columns = h("div", "columns even", left, aside);
  const matchContainer = h("div");
  const talk = talkBox();
  /** @type {MatchScreen | null} */
  let matchScreen = null;

  const isInLobby = () => !session.state.seat && !session.wait;
  const invitedRoom = () => (session.wait || session.isSeated ? "" : nameInAddress("room"));

  /** @returns {LobbyLayout} */
  function drawLobby() {
    const { request } = session.state;
    if (session.wait && request) return drawWait(request, session.wait, games, overview);
    return invitedRoom() ? drawInvitation(invitedRoom(), game, overview, draw) : lobby.draw();
  }

  function draw() {
    if (signal.aborted) return;
    const { seat, request } = session.state;
    // An invitation is used up once the visitor has a place in its room.
    if (!invitedRoom() && request?.room && request.room === nameInAddress("room")) {
      setQueryParams({ room: "" });
      session.state.address = location.hash;
    }
    // Two who agree on a rematch keep the last board in front of them.
    const shown = (session.wait && !request?.opponent) || invitedRoom() ? null : seat;
    if (shown !== (matchScreen?.seat ?? null)) {
      matchScreen?.close();
      matchScreen = shown && new MatchScreen(shown, talk.element, signal);
      matchContainer.replaceChildren(...(matchScreen ? [matchScreen.element] : []));
      scrollTo(0, 0);
    }
    const layout = matchScreen ? {} : drawLobby();
    update(top, layout.top);
    update(left, layout.left);
    update(right, layout.right);
    columns.hidden = Boolean(matchScreen);
    if (!matchScreen && talk.element.parentNode !== aside) aside.append(talk.element);
    matchScreen?.draw();
    talk.draw(!invitedRoom());
  }

  /** Says whether the page has all the answers that it needs. */
  function poll() {
    const { queries } = session;
    const room = invitedRoom();
    if (room || isInLobby()) session.enterLobby();
    if (room) {
      queries.askForRoom(room);
      return queries.rooms.has(room);
    }
    if (isInLobby()) queries.askForOpenings();
    if (talk.element.hidden) return true;
    queries.askForHearers();
    return queries.hearers !== undefined;
  }

  leaveStaleResult(name.toLowerCase());
  session.queries.rooms.clear();
  session.addEventListener("change", draw, { signal });
  main.replaceChildren(top, columns, matchContainer);
  draw();
  for (let due = 0, place = ""; ; await pause(EAGER_POLL_MS, signal)) {
    if (document.hidden || (performance.now() < due && place === session.place)) continue;
    if (place !== session.place) session.queries.hearers &&= undefined;
    place = session.place;
    due = poll() ? performance.now() + POLL_MS : 0;
  }
}
