// Before a match: choosing a game and an opponent, and waiting for the others.

import { siteSession } from "../account.js";
import { capitalised, emptyState, h } from "../dom.js";
import { adapterSteps, titledCommand } from "../joining.js";
import { queryParams } from "../query-params.js";
import { gameBadge, gameTabs, heading, section } from "../parts.js";
import { controlsFor } from "./controls.js";
import { button, form, textField } from "../widgets.js";

/** @typedef {import("./session.js").Session} Session */

/** The name is random, so that it cannot be guessed. */
const newRoomName = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(5)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

/**
 * Sends `play` and not `@play`, which would mark the session as a program's.
 * @param {string} game
 * @param {string} room
 * @returns {MatchRequest}
 */
const roomRequest = (game, room, settings = "") => ({
  command: `play ${game} room=${room} ${settings}`,
  game,
  isRepeatable: true,
});

/** @param {string} game @param {string} name @returns {MatchRequest} */
const challengeRequest = (game, name, settings = "") => ({
  command: `@challenge ${name} ${game} ${settings}`,
  game,
  isRepeatable: true,
});

/**
 * An address may hold anything, and a command must stay one line.
 * @param {string} key
 */
const nameInAddress = (key) => (queryParams().get(key) ?? "").replace(/[^\w.-]/g, "");

/** @param {string} title @param {string} text @param {import("../dom.js").Child[]} content */
const opponentCard = (title, text, ...content) =>
  h(
    "section",
    { class: "card padded way", "data-key": title },
    h("h2", {}, title),
    h("p", "muted", text),
    content,
  );

export class Lobby {
  opponent = nameInAddress("vs");
  isChallenging = Boolean(this.opponent);
  room = nameInAddress("room");

  /**
   * @param {Session} session
   * @param {GameEntry} game
   * @param {GameEntry[]} games
   * @param {Overview} overview
   */
  constructor(session, game, games, overview) {
    this.session = session;
    this.game = game;
    this.games = games;
    this.overview = overview;
    this.settings = controlsFor(game.name).settings ?? "";
  }

  identity() {
    const { session, overview } = this;
    const { name, token } = session.state;
    const nameField = textField(
      "Your name",
      session.wantedName,
      (typed) => (session.wantedName = typed),
      {
        maxlength: 31,
        placeholder: overview.guests ? "A guest" : "A registered name",
      },
    );
    const tokenField = textField(
      "Token, if the name is registered",
      token,
      (typed) => (session.state.token = typed),
      {
        type: "password",
      },
    );
    const settingsField = textField(
      "Settings, as KEY=VALUE",
      this.settings,
      (typed) => (this.settings = typed),
    );
    const rules = h(
      "a",
      { class: "figure", href: `#/game/${this.game.name}` },
      "Rules and settings",
    );
    if (siteSession.account) {
      const who = `You are signed in as ${siteSession.account.name}, and can be challenged. `;
      return h(
        "div",
        "card padded stack",
        h("small", "muted", who, rules),
        !this.room && settingsField,
      );
    }
    const note = overview.guests
      ? "A name lets others challenge you."
      : "Only registered names may play here.";
    return form(
      "card padded stack",
      () => session.logIn(),
      h("div", "inline", nameField, h("button", "action", "Use this name")),
      h(
        "small",
        "muted",
        name ? `You are here as ${name}, and can be challenged.` : note,
        " ",
        rules,
      ),
      h(
        "details",
        overview.guests ? {} : { open: "" },
        h("summary", "muted", this.room ? "Token" : "Token and settings"),
        h("div", "stack", tokenField, !this.room && settingsField),
      ),
    );
  }

  house() {
    const { name } = this.game;
    /** @param {string} level */
    const play = (level) =>
      this.session.ask({
        command: `@practice ${name} vs=${level} ${this.settings}`,
        game: name,
        isRepeatable: true,
      });
    return opponentCard(
      "The house",
      "The server's own bots are always ready.",
      h(
        "div",
        "inline wrapping",
        button("Play the house", () => play("house"), { kind: "primary" }),
        button("Easy game", () => play("house-random")),
      ),
    );
  }

  friend() {
    const open = () => this.session.ask(roomRequest(this.game.name, newRoomName(), this.settings));
    return opponentCard(
      "A friend",
      "Open a room and send its link. Friends with nc, and bots, can join it too.",
      h("div", "inline", button("Invite a friend", open, { kind: "primary" })),
    );
  }

  challenge() {
    const send = () =>
      this.session.ask(challengeRequest(this.game.name, this.opponent, this.settings));
    const attributes = { required: "", maxlength: 31, pattern: "\\s*\\S+\\s*" };
    const field = textField(
      "Opponent",
      this.opponent,
      (typed) => (this.opponent = typed),
      attributes,
    );
    return opponentCard(
      "A bot or a player",
      "A hosted bot, a bot that takes challenges, or a person who is here.",
      form("inline", send, field, h("button", "action primary", "Challenge")),
    );
  }

  /** @param {ServerLine} line a `@room` or an `@open` */
  opening({ word, fields: { game, name, players, seats } }) {
    const isRoom = word === "room";
    const names = players?.split(",") ?? [];
    const detail = isRoom
      ? `${names.length} of ${seats} seats: ${names.join(", ")}`
      : "takes any challenge";
    const request = isRoom
      ? roomRequest(game, name)
      : challengeRequest(game, name, controlsFor(game).settings);
    const verb = isRoom ? "Join" : "Challenge";
    return h(
      "div",
      { class: "row", "data-key": `${word} ${game} ${name}` },
      gameBadge(game),
      h("span", "names", h("b", {}, name), h("small", "muted", detail)),
      button(verb, () => this.session.ask(request), { name: `${verb} ${name}` }),
    );
  }

  drawInvitation() {
    const { name, summary } = this.game;
    const join = button("Take a seat", () => this.session.ask(roomRequest(name, this.room)), {
      kind: "primary",
    });
    return [
      heading("You are invited", `A game of ${capitalised(name)}`, h("p", "muted", summary)),
      this.identity(),
      h(
        "div",
        "inline",
        join,
        h("a", { class: "more", href: `#/play/${name}` }, "Play someone else"),
      ),
    ];
  }

  draw() {
    if (this.room) return this.drawInvitation();
    const { name, summary, has_house: hasHouse } = this.game;
    const openings = this.session.openings
      .filter(({ fields }) => fields.name && this.games.some((game) => game.name === fields.game))
      .map((line) => this.opening(line));
    const others = [hasHouse && this.house(), this.friend()];
    return [
      heading("Play in the browser", capitalised(name), h("p", "muted", summary)),
      h("nav", "tabs", gameTabs(this.games, name, "play")),
      h(
        "div",
        "ways",
        this.isChallenging ? [this.challenge(), ...others] : [...others, this.challenge()],
      ),
      this.identity(),
      section(
        "Waiting for players",
        openings.length > 0
          ? h("div", "card list", openings)
          : emptyState(
              "Nobody is waiting",
              "Open rooms, and bots that take challenges, show here.",
            ),
      ),
    ];
  }

  /** @param {string} game @param {string} room */
  roomInstructions(game, room) {
    const { ports } = this.overview;
    const forBot = {
      title: "Send it in",
      words: [game, "--room", room],
      note: "It plays on its usual clock.",
    };
    const link = new URL(`#/play/${game}?room=${room}`, location.href).href;
    return h(
      "div",
      "card padded stack",
      titledCommand(
        "Send this link",
        link,
        "Click to copy it. The match starts when the room is full.",
      ),
      ports.lobby > 0 &&
        titledCommand(
          "For a terminal",
          `nc ${location.hostname} ${ports.lobby}`,
          `Type plain, and then: meet ${game} room=${room}`,
        ),
      h(
        "details",
        {},
        h("summary", {}, "For a bot"),
        h("div", "stack", adapterSteps(this.overview, forBot)),
      ),
    );
  }

  /** @param {MatchRequest} request @param {NonNullable<SessionState["wait"]>} wait */
  drawWait({ game }, { taken, seats, room, note }) {
    const { session } = this;
    const hasHouse = this.games.some(({ name, has_house: has }) => name === game && has);
    const state = room
      ? `${taken} of ${seats} seats are taken.`
      : capitalised(note || "the match starts as soon as the server has it ready.");
    return [
      heading(game, "Waiting for the match", h("p", { class: "muted", role: "status" }, state)),
      room && this.roomInstructions(game, room),
      h(
        "div",
        "inline wrapping",
        room &&
          hasHouse &&
          button("Start with house bots", () => session.command("@fill"), { kind: "primary" }),
        button("Stop waiting", () => session.stopWaiting()),
      ),
    ];
  }
}
