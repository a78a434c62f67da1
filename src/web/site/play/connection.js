// The lobby protocol over a WebSocket, with the pings and the counting that let a session outlive
// its connection.

import { clearTrouble, noteAnswer, reportTrouble } from "../outage.js";

/** The server pings once a second. */
const SILENCE_MS = 4000;
const RETRY_MS = 700;

/** @returns {ConnectionState} */
export const noSession = () => ({ secret: null, got: 0, confirmed: 0, unconfirmed: [] });

/** @param {string} line @returns {ServerLine} */
function parseLine(line) {
  if (line.startsWith("@@")) return { word: "", fields: {}, text: line.slice(1) };
  if (!line.startsWith("@")) return { word: "", fields: {}, text: line };
  const [head, ...texts] = line.slice(1).split(" text=");
  const [word, ...pairs] = head.split(" ");
  const fields = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/, 2)));
  return { word, fields, text: texts.join(" text=") };
}

/**
 * @typedef {object} ConnectionOwner
 * @property {(line: ServerLine) => void} handleLine Called exactly once for each line, even across
 *   reconnections.
 * @property {() => void} onLost The session cannot be resumed, and the connection has closed.
 * @property {() => void} save Stores the connection's state together with the session's, so that
 *   they agree after a reload.
 */

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {"closed" | "connecting" | "ready"} */
  #stage = "closed";
  #timer = 0;
  /** Whether the last attempt to reach the server has failed. */
  isInTrouble = false;
  #state;
  #owner;

  /** @param {ConnectionState} state It is changed in place. @param {ConnectionOwner} owner */
  constructor(state, owner) {
    this.#state = state;
    this.#owner = owner;
  }

  get isClosed() {
    return this.#stage === "closed";
  }

  get isReady() {
    return this.#stage === "ready";
  }

  /** Resumes the session, or begins one. It keeps trying until it is closed. */
  open() {
    this.#closeSocket();
    this.#stage = "connecting";
    const address = new URL("ws", location.href);
    address.protocol = location.protocol === "https:" ? "wss:" : "ws:";
    this.#socket = new WebSocket(address);
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = () => this.#retry("The connection to the server is broken.");
    this.#restartSilenceTimer();
  }

  /** Forgets the session. */
  close() {
    this.#closeSocket();
    this.#stage = "closed";
    this.isInTrouble = false;
    Object.assign(this.#state, noSession());
    clearTrouble(this);
  }

  /**
   * Sends a line, or queues it until the connection is back.
   * @param {string} line
   */
  send(line) {
    this.#state.unconfirmed.push(line);
    this.#owner.save();
    if (this.isReady) this.#write(line);
  }

  /** @param {string} line */
  #write(line) {
    this.#socket?.send(`${line}\n`);
  }

  #closeSocket() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onmessage = null;
    this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #restartSilenceTimer() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#retry("The server is not answering."), SILENCE_MS);
  }

  /** @param {string} trouble */
  #retry(trouble) {
    this.#closeSocket();
    this.#stage = "connecting";
    this.isInTrouble = true;
    reportTrouble(this, trouble);
    this.#owner.save();
    this.#timer = setTimeout(() => this.open(), RETRY_MS);
  }

  /** @param {string} message */
  #receive(message) {
    const socket = this.#socket;
    this.#restartSilenceTimer();
    noteAnswer();
    for (const text of message.split("\n").slice(0, -1)) {
      if (socket !== this.#socket) break;
      const line = parseLine(text);
      if (!this.isReady) {
        this.#handleHandshake(line);
      } else if (line.word === "ping") {
        this.#confirm(Number(line.fields.got));
        // The server forgets the lines that a pong confirms.
        this.#owner.save();
        this.#write(`@pong ${line.fields.id} ${this.#state.got}`);
      } else {
        this.#state.got++;
        this.#owner.handleLine(line);
      }
    }
    this.#owner.save();
  }

  /** @param {ServerLine} line */
  #handleHandshake({ word, fields, text }) {
    const state = this.#state;
    if (word === "hello") {
      this.#write(state.secret ? `@resume ${state.secret} ${state.got}` : "@resumable");
    } else if (word === "ok") {
      if (state.secret) this.#confirm(Number(fields.got));
      else state.secret = fields.secret;
      this.#stage = "ready";
      this.isInTrouble = false;
      clearTrouble(this);
      this.#owner.save();
      for (const line of state.unconfirmed) this.#write(line);
    } else if (fields.code === "no-session") {
      this.close();
      this.#owner.onLost();
    } else if (word === "error") {
      this.#retry(`The server turned this page away: ${text}.`);
    }
  }

  /** @param {number} count of the page's lines that the server has */
  #confirm(count) {
    this.#state.unconfirmed.splice(0, count - this.#state.confirmed);
    this.#state.confirmed = count;
  }
}
