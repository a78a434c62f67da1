// This tab's session in the lobby: its name, what it waits for and its seat. It lasts across pages
// and reloads.

import { siteSession } from "../account.js";
import { errorText } from "../outcome.js";
import { Connection, noSession } from "./connection.js";
import {
  dropInvitation,
  dropRematchInvitation,
  handleInvitationLine,
  INVITATION_WORDS,
} from "./invitations.js";
import { Queries } from "./queries.js";
import { refusalText, waitEndingText } from "./refusals.js";
import { handleSeatLine, newSeat } from "./seat.js";
import { carryTalkIntoMatch, forgetTalk, keepTalk } from "./talk-log.js";

const STATE_KEY = "tab-session";
const NAME_KEY = "play-name";
const ASK_AGAIN_MS = 1000;
/** Errors that end the session. They are not the answer to any command. */
const FINAL_ERRORS = [
  "too-far-ahead",
  "flood",
  "unread-output",
  "too-many-logins",
  "idle",
  "kicked",
];
const REQUESTS = ["play", "practice", "join", "challenge", "accept", "rematch"];
/** After an outage, these mean that the other player is not back yet. */
const NOT_BACK_YET = ["no-room", "absent"];
const OTHERS_AWAITED_MS = 60_000;

/** @returns {SessionState} */
const blankState = () => ({
  link: noSession(),
  address: "",
  name: "",
  token: "",
  unanswered: [],
  request: null,
  wait: null,
  seat: null,
  canRematch: false,
  invitations: [],
  talk: [],
});

/** @param {Wait} wait that an outage has cut off @param {string} reason for its latest refusal */
function mayYetSucceed(wait, reason) {
  if (!NOT_BACK_YET.includes(reason)) return reason === "shutdown";
  wait.missedSince ??= Date.now();
  return Date.now() < wait.missedSince + OTHERS_AWAITED_MS;
}

/** It sends the events `change`, and `said` with a line of talk as its `detail`. */
class Session extends EventTarget {
  /** @type {SessionState} */
  state = { ...blankState(), ...JSON.parse(sessionStorage.getItem(STATE_KEY) ?? "{}") };
  /** The name that the visitor has typed. It is kept between visits. */
  wantedName = localStorage.getItem(NAME_KEY) ?? "";
  /** What went wrong last. A reload forgets it, since it may no longer hold. */
  problem = "";
  queries = new Queries((line, word) => {
    if (this.#connection.isReady && !this.state.unanswered.includes(word)) this.#send(line, word);
  });
  /** The server has sent this tab away, so only the visitor may connect it again. */
  #isReconnectBlocked = false;
  #tabs = new BroadcastChannel(STATE_KEY);
  #connection = new Connection(this.state.link, {
    handleLine: (line) => this.#handleLine(line),
    onLost: () => this.#recover(),
    save: () => this.save(),
  });

  constructor() {
    super();
    const { link, wait } = this.state;
    // A duplicated tab has the same secret, and the two would take the seat from each other for
    // ever.
    this.#tabs.onmessage = ({ data }) => {
      if (data === link.secret) this.#yieldToTab();
    };
    if (link.secret) this.#tabs.postMessage(link.secret);
    if (link.secret || link.unconfirmed.length > 0) this.#connection.open();
    if (wait?.stage === "interrupted") this.#askAgainSoon();
  }

  /** Whether the server holds a seat for this session, in play or out. */
  get isSeated() {
    const { seat } = this.state;
    return seat !== null && !seat.ending && !seat.isLost;
  }

  /** The wait, once the server has agreed to it, or is out of reach. */
  get wait() {
    const { wait } = this.state;
    return wait?.stage === "asking" && !this.isCutOff ? null : wait;
  }

  get isCutOff() {
    return this.#connection.isInTrouble;
  }

  /** Where the visitor takes talk to go. @returns {TalkPlace} */
  get place() {
    const { request, seat } = this.state;
    if (this.wait && request?.room) return "room";
    return seat ? "match" : "lobby";
  }

  save() {
    try {
      sessionStorage.setItem(STATE_KEY, JSON.stringify(this.state));
    } catch {
      // An older state would resume at the wrong line.
      sessionStorage.removeItem(STATE_KEY);
    }
    this.dispatchEvent(new Event("change"));
  }

  /** Connects, so that the visitor can be challenged and the lobby can be asked. */
  enterLobby() {
    if (!this.#isReconnectBlocked) this.#connect();
  }

  /**
   * Sends a lobby command, and connects first if necessary.
   * @param {string} line
   */
  command(line) {
    this.problem = "";
    this.#connect();
    this.#send(line);
  }

  /**
   * Sends a line of the game, if the session has a seat.
   * @param {string} line
   */
  answer(line) {
    if (!this.state.seat || !this.isSeated) return;
    this.problem = "";
    Object.assign(this.state.seat, { hasSent: true, objection: "" });
    this.#connection.send(line.trim().replace(/^@/, "@@"));
  }

  /** Logs in as `wantedName`, unless that is done or under way. */
  logIn() {
    const { state, wantedName } = this;
    localStorage.setItem(NAME_KEY, wantedName);
    this.#connect();
    // The server knows a browser that is signed in by its cookie.
    if (siteSession.account) state.name = siteSession.account.name;
    if (siteSession.account || !wantedName || wantedName.toLowerCase() === state.name.toLowerCase())
      return;
    if (state.unanswered.includes("login")) return;
    if (!state.wait) this.problem = "";
    if (/\s/.test(wantedName)) this.#fail("A name has no spaces. Use letters, digits, _, . and -.");
    else this.#send(`@login ${wantedName} ${state.token}`);
  }

  /** @param {MatchRequest} request It replaces any other wait. */
  ask(request) {
    if (this.state.wait?.stage === "asking") return;
    if (this.state.wait) this.stopWaiting();
    this.problem = "";
    Object.assign(this.state, { request, wait: { stage: "asking", taken: 0, seats: 0 } });
    this.#logInAndAsk();
  }

  stopWaiting() {
    // A request that has yet to leave must not be sent once the server is back.
    if (this.state.wait?.stage === "waiting") this.command("@leave wait");
    else this.#quit();
    this.state.wait = null;
    forgetTalk(this.state, "room");
    this.save();
  }

  /** Back to the lobby. A match that goes on is left for good. */
  leaveMatch() {
    if (this.isSeated) this.#quit();
    else if (this.state.wait) this.stopWaiting();
    if (!this.#connection.isClosed) this.#send("@leave");
    this.#forgetSeat();
    this.problem = "";
    this.save();
  }

  /** Ends the wait, and says why. @param {string} why */
  #fail(why) {
    this.problem = why;
    this.state.wait = null;
    forgetTalk(this.state, "room");
    this.save();
  }

  #quit() {
    if (this.#connection.isReady) this.#connection.send("@quit");
    this.#dropServerSession();
  }

  #connect() {
    if (!this.#connection.isClosed) return;
    this.#isReconnectBlocked = false;
    this.#connection.open();
    this.#send("@view on");
    this.#send("@manual on");
    this.logIn();
  }

  /** @param {string} line @param {string} word by which its answer is known */
  #send(line, word = line.replace("@", "").split(" ")[0]) {
    this.state.unanswered.push(word);
    this.#connection.send(line);
  }

  #logInAndAsk() {
    this.logIn();
    if (!this.state.unanswered.includes("login")) this.#sendRequest();
  }

  #sendRequest() {
    const { request, wait, unanswered } = this.state;
    const isUnderWay = unanswered.some((word) => REQUESTS.includes(word));
    if (request && wait && wait.stage !== "waiting" && !isUnderWay) this.#send(request.command);
  }

  #askAgainSoon() {
    setTimeout(() => {
      if (this.state.wait?.stage === "interrupted") this.#logInAndAsk();
    }, ASK_AGAIN_MS);
  }

  /**
   * Keeps the wait through an outage, if it can be asked for again.
   * @param {string} otherwise
   */
  #interruptWait(otherwise) {
    const { request, wait } = this.state;
    if (!wait) return;
    if (!request?.isRepeatable) return this.#fail(otherwise);
    Object.assign(wait, { stage: "interrupted", missedSince: undefined });
    this.#askAgainSoon();
  }

  /** Drops all that belonged to the server's session. */
  #dropServerSession() {
    const { state } = this;
    this.#connection.close();
    if (state.seat && this.isSeated) state.seat.isLost = true;
    Object.assign(state, { name: "", unanswered: [], invitations: [], canRematch: false });
    this.queries.forget();
  }

  #recover() {
    if (this.state.unanswered.includes("say-in"))
      this.problem = "The connection broke, and what you said last may not have arrived.";
    this.#dropServerSession();
    this.#interruptWait("The connection broke, and that ended the wait.");
    if (this.state.wait) this.#logInAndAsk();
  }

  #yieldToTab() {
    this.#dropServerSession();
    this.#isReconnectBlocked = true;
    this.state.seat = null;
    this.#fail("Another tab has taken over from this one.");
  }

  #forgetSeat() {
    this.state.seat = null;
    dropRematchInvitation(this.state);
    forgetTalk(this.state, "match");
  }

  /** @param {ServerLine} line */
  #handleLine(line) {
    const { state } = this;
    const { word, fields } = line;
    if (word === "ok" || word === "error") {
      this.#handleAnswer(line);
    } else if (word === "bye") {
      this.#dropServerSession();
      if (this.#isReconnectBlocked) state.wait = null;
      else this.#interruptWait(waitEndingText("shutdown"));
    } else if (word === "room" || word === "open") {
      this.queries.collect(line);
    } else if (word === "said") {
      this.dispatchEvent(new CustomEvent("said", { detail: keepTalk(state, line, this.place) }));
    } else if (INVITATION_WORDS.includes(word)) {
      handleInvitationLine(state, line);
    } else if (word === "start") {
      this.#handleStart(fields);
    } else if (state.seat && this.isSeated) {
      handleSeatLine(state.seat, line);
    } else if (word === "queued" && state.wait) {
      Object.assign(state.wait, { taken: Number(fields.waiting), seats: Number(fields.seats) });
    } else if (word === "unqueued" && state.wait) {
      const why = waitEndingText(fields.reason, state.request?.opponent);
      if (fields.reason === "shutdown") this.#interruptWait(why);
      else this.#fail(why);
    }
  }

  /** @param {ServerLine} line */
  #handleAnswer(line) {
    const { state } = this;
    const { word, fields, text } = line;
    if (FINAL_ERRORS.includes(fields.code)) {
      // Nothing is lost with a session that was idle.
      this.#isReconnectBlocked = fields.code !== "idle";
      if (this.#isReconnectBlocked) this.problem = errorText(text);
      return;
    }
    const command = state.unanswered.shift() ?? "";
    // An invitation to a rematch ends with its room.
    if (fields.code === "no-room")
      state.invitations = state.invitations.filter(({ room }) => command !== `room ${room}`);
    if (this.queries.take(command, line)) return;
    if (word === "error") {
      this.#handleRefusal(command, line);
    } else if (command === "login") {
      state.name = fields.name;
      this.#sendRequest();
    } else if (REQUESTS.includes(command)) {
      state.name = fields.name;
      if (state.wait) state.wait.stage = "waiting";
      dropRematchInvitation(state);
      if (!state.request?.isRematch) this.#forgetSeat();
    }
  }

  /** @param {string} command @param {ServerLine} error */
  #handleRefusal(command, error) {
    const { request, wait } = this.state;
    const { code, reason = code } = error.fields;
    const hasLeft = request?.isRematch && reason === "absent";
    if (hasLeft) this.state.canRematch = false;
    const why = hasLeft
      ? waitEndingText("opponent-left", request.opponent)
      : refusalText(error, { name: this.wantedName, ...request });
    if (command !== "login" && !REQUESTS.includes(command)) this.problem = why;
    else if (wait?.stage === "interrupted" && mayYetSucceed(wait, reason)) this.#askAgainSoon();
    else this.#fail(why);
  }

  /** @param {Record<string, string>} fields of `@start` */
  #handleStart(fields) {
    const { state } = this;
    const seat = newSeat(fields);
    carryTalkIntoMatch(state);
    for (const name of seat.players) dropInvitation(state, name);
    Object.assign(state, { seat, wait: null, canRematch: true });
    this.problem = "";
  }
}

/** It resumes as the site loads, whichever page that shows. */
export const session = new Session();
