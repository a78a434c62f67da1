// This tab's session in the lobby: its name, what it waits for and its seat. It lasts across pages
// and reloads.

import { controlsFor } from "./controls.js";
import { siteSession } from "../account.js";
import { Connection, noSession } from "./connection.js";

const STATE_KEY = "play-session";
const NAME_KEY = "play-name";
const TALK_KEPT = 100;
/** Errors that end the session. They are not the answer to any command. */
const FINAL_ERRORS = [
  "too-far-ahead",
  "flood",
  "unread-output",
  "too-many-logins",
  "idle",
  "kicked",
];
const REQUESTS = ["play", "practice", "challenge", "accept", "rematch"];
/** @type {Record<string, string>} */
const WAIT_ENDINGS = {
  shutdown: "the server is stopping, so the wait is over",
  "room-changed": "the match could not start, and others have taken the room",
};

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
  problem: "",
});

export class Session {
  /** @type {SessionState} */
  state = { ...blankState(), ...JSON.parse(sessionStorage.getItem(STATE_KEY) ?? "{}") };
  /** The name that the visitor has typed. It is kept between visits. */
  wantedName = localStorage.getItem(NAME_KEY) ?? "";
  /** The `@room` and `@open` lines of the latest list. @type {ServerLine[]} */
  openings = [];
  /** @type {ServerLine[]} */
  #listed = [];
  /** The server has sent this tab away, so only the visitor may connect it again. */
  #isReconnectBlocked = false;
  #tabs = new BroadcastChannel(STATE_KEY);
  #connection = new Connection(this.state.link, {
    handleLine: (line) => this.#handleLine(line),
    onLost: () => this.#recover(),
    save: () => this.save(),
  });
  onchange = () => {};

  constructor() {
    // A duplicated tab has the same secret, and the two would take the seat from each other for
    // ever.
    this.#tabs.onmessage = ({ data }) => {
      if (data === this.state.link.secret) this.#yieldToTab();
    };
    if (this.state.link.secret) this.#tabs.postMessage(this.state.link.secret);
    if (this.state.link.secret || this.state.link.unconfirmed.length > 0) this.#connection.open();
  }

  /** Whether the server holds a seat for this session, in play or out. */
  get isSeated() {
    const { seat } = this.state;
    return seat !== null && !seat.ending && !seat.isLost;
  }

  save() {
    try {
      sessionStorage.setItem(STATE_KEY, JSON.stringify(this.state));
    } catch {
      // An older state would resume at the wrong line.
      sessionStorage.removeItem(STATE_KEY);
    }
    this.onchange();
  }

  /**
   * Sends a lobby command, and connects first if necessary.
   * @param {string} line
   */
  command(line) {
    this.state.problem = "";
    this.#connect();
    this.#send(line);
  }

  /**
   * Sends a line of the game, if the session has a seat.
   * @param {string} line
   */
  answer(line) {
    if (!this.state.seat || !this.isSeated) return;
    this.state.problem = "";
    this.state.seat.awaited = "";
    this.#connection.send(line.trim().replace(/^@/, "@@"));
  }

  /** Keeps `openings` current, and stays connected so that the visitor can be challenged. */
  refreshOpenings() {
    if (this.#isReconnectBlocked) return;
    this.#connect();
    if (this.#connection.isReady && !this.state.unanswered.includes("rooms")) this.#send("@rooms");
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
    state.problem = "";
    if (/\s/.test(wantedName))
      this.#showProblem("a name has no spaces; use letters, digits, _, . and -");
    else this.#send(`@login ${wantedName} ${state.token}`);
  }

  /** @param {MatchRequest} request */
  ask(request) {
    Object.assign(this.state, {
      request,
      wait: { taken: 0, seats: 0, room: "", note: "" },
      problem: "",
    });
    this.logIn();
    if (!this.state.unanswered.includes("login")) this.#sendRequest();
  }

  stopWaiting() {
    this.state.wait = null;
    this.command("@leave");
  }

  /** @param {string} from */
  decline(from) {
    this.#dropInvitation(from);
    this.command(`@decline ${from}`);
  }

  /** Back to the lobby. A match that goes on is left for good. */
  leaveMatch() {
    if (this.isSeated) this.quit();
    Object.assign(this.state, { seat: null, talk: [], problem: "" });
    this.save();
  }

  quit() {
    if (this.#connection.isReady) this.#connection.send("@quit");
    this.#dropServerSession();
    Object.assign(this.state, { seat: null, wait: null, talk: [], problem: "" });
    this.save();
  }

  #connect() {
    if (!this.#connection.isClosed) return;
    this.#isReconnectBlocked = false;
    this.#connection.open();
    this.#send("@manual on");
    this.logIn();
  }

  /** @param {string} line */
  #send(line) {
    this.state.unanswered.push(line.replace("@", "").split(" ")[0]);
    this.#connection.send(line);
  }

  #sendRequest() {
    const { request, wait, unanswered } = this.state;
    if (request && wait?.seats === 0 && !unanswered.some((word) => REQUESTS.includes(word)))
      this.#send(request.command);
  }

  /** @param {string} why */
  #showProblem(why) {
    Object.assign(this.state, { problem: why, wait: null });
    this.save();
  }

  /** Drops all that belonged to the server's session. */
  #dropServerSession() {
    const { state } = this;
    this.#connection.close();
    if (state.seat && this.isSeated) state.seat.isLost = true;
    Object.assign(state, { name: "", unanswered: [], invitations: [], canRematch: false });
    this.openings = [];
    this.#listed = [];
  }

  /** The server closes a session that was only waiting, so a new one asks again. */
  #recover() {
    const { request, wait } = this.state;
    this.#dropServerSession();
    if (wait && request?.isRepeatable) this.ask(request);
    else if (wait) this.#showProblem("the connection broke, and that ended the wait");
  }

  #yieldToTab() {
    this.#dropServerSession();
    this.#isReconnectBlocked = true;
    this.state.seat = null;
    this.#showProblem("another tab has taken over from this one");
  }

  /** @param {string} from */
  #dropInvitation(from) {
    this.state.invitations = this.state.invitations.filter(
      (invitation) => invitation.from !== from,
    );
  }

  /** @param {ServerLine} line */
  #handleLine(line) {
    const { state } = this;
    const { word, fields, text } = line;
    if (word === "ok" || word === "error") {
      this.#handleAnswer(line);
    } else if (word === "bye") {
      this.#dropServerSession();
      state.wait = null;
    } else if (word === "room" || word === "open") {
      this.#listed.push(line);
    } else if (word === "said") {
      state.talk = [...state.talk, { from: fields.from, text }].slice(-TALK_KEPT);
    } else if (word === "challenged" || word === "rematch") {
      const { from, game = state.seat?.game ?? "", ...settings } = fields;
      const terms = Object.entries(settings).map((pair) => pair.join("="));
      this.#dropInvitation(from);
      state.invitations.push({ from, game, terms: terms.join(" "), isRematch: word === "rematch" });
    } else if (word === "unchallenged") {
      this.#dropInvitation(fields.from);
    } else if (word === "start") {
      this.#handleStart(fields);
    } else if (state.seat && this.isSeated) {
      this.#handleMatchLine(state.seat, line);
    } else if (word === "queued" && state.wait) {
      Object.assign(state.wait, { taken: Number(fields.waiting), seats: Number(fields.seats) });
    } else if (word === "info" && fields.waiting && state.wait) {
      Object.assign(state.wait, { room: fields.room ?? "", note: text });
    } else if (word === "unqueued") {
      this.#showProblem(
        text || (WAIT_ENDINGS[fields.reason] ?? `the wait is over: ${fields.reason}`),
      );
    }
  }

  /** @param {ServerLine} line */
  #handleAnswer({ word, fields, text }) {
    const { state } = this;
    if (FINAL_ERRORS.includes(fields.code)) {
      // Nothing is lost with a session that was idle.
      this.#isReconnectBlocked = fields.code !== "idle";
      if (this.#isReconnectBlocked) state.problem = text;
      return;
    }
    const command = state.unanswered.shift() ?? "";
    if (word === "error") {
      state.problem = text;
      if (command === "login" || REQUESTS.includes(command)) state.wait = null;
    } else if (command === "rooms") {
      this.openings = this.#listed;
      this.#listed = [];
    } else if (command === "say") {
      state.talk = [...state.talk, { text }].slice(-TALK_KEPT);
    } else if (command === "login") {
      state.name = fields.name;
      this.#sendRequest();
    } else if (REQUESTS.includes(command)) {
      state.name = fields.name;
    }
  }

  /** @param {Record<string, string>} fields of `@start` */
  #handleStart({ match, game, seat, players }) {
    const { state } = this;
    state.seat = {
      match: Number(match),
      game,
      seat: Number(seat),
      players: players.split(","),
      knowledge: controlsFor(game).begin(),
      awaited: "",
      out: null,
      isLost: false,
      ending: null,
    };
    state.invitations = state.invitations.filter(({ from }) => !state.seat?.players.includes(from));
    Object.assign(state, { wait: null, canRematch: true, problem: "" });
  }

  /** @param {SeatState} seat @param {ServerLine} line */
  #handleMatchLine(seat, line) {
    const { word, fields, text } = line;
    if (word === "end") {
      seat.ending = { result: fields.result, text };
    } else if (word === "out") {
      seat.out = fields.reason;
    } else if (word === "info" && fields.waiting) {
      seat.awaited = text;
    } else if (word === "info" || word === "") {
      if (word === "") seat.awaited = "";
      controlsFor(seat.game).handleLine(seat.knowledge, line);
    }
  }
}
