// Before a match: choosing a game and an opponent.

import { capitalised, emptyState, h } from "../dom.js";
import { gameBadge, gameTabs, heading, section } from "../parts.js";
import { button, form, textField } from "../widgets.js";
import { controlsFor } from "./controls.js";
import { identityCard } from "./identity.js";
import { challengeRequest, houseRequest, joinRequest, newRoomRequest } from "./requests.js";
import { session } from "./session.js";
import { SettingsForm, settingWords } from "./settings-form.js";

/** @param {string} title @param {string} text @param {import("../dom.js").Child[]} content */
const opponentCard = (title, text, ...content) =>
  h(
    "section",
    { class: "card padded way", "data-key": title },
    h("h2", {}, title),
    h("p", "muted", text),
    content,
  );

/** @param {ServerLine} line a `@room` or an `@open` */
function openingRow({ word, fields: { game, name, players, seats } }) {
  const isRoom = word === "room";
  const names = players?.split(",") ?? [];
  const detail = isRoom
    ? `${names.length} of ${seats} seats: ${names.join(", ")}`
    : "takes any challenge";
  const request = isRoom
    ? joinRequest(game, name)
    : challengeRequest(game, name, settingWords(controlsFor(game).settings));
  const verb = isRoom ? "Join" : "Challenge";
  return h(
    "div",
    { class: "row", "data-key": `${word} ${game} ${name}` },
    gameBadge(game),
    h("span", "names", h("b", {}, name), h("small", "muted", detail)),
    button(verb, () => session.ask(request), { name: `${verb} ${name}` }),
  );
}

export class Lobby {
  /**
   * @param {GameDetails} game
   * @param {GameEntry[]} games
   * @param {Overview} overview
   * @param {string} opponent whom the address names, if anyone
   */
  constructor(game, games, overview, opponent) {
    this.game = game;
    this.games = games;
    this.overview = overview;
    this.opponent = opponent;
    this.isChallenging = Boolean(opponent);
    this.settings = new SettingsForm(game);
  }

  house() {
    /** @param {string} level */
    const play = (level) => session.ask(houseRequest(this.game.name, level, this.settings.words));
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
    const open = () => session.ask(newRoomRequest(this.game.name, this.settings.words));
    return opponentCard(
      "A friend",
      "Open a room and send its link. Bots can join it too.",
      h("div", "inline", button("Invite a friend", open, { kind: "primary" })),
    );
  }

  challenge() {
    const send = () =>
      session.ask(challengeRequest(this.game.name, this.opponent, this.settings.words));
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

  /** @returns {LobbyLayout} */
  draw() {
    const { name, summary, has_house: hasHouse } = this.game;
    const openings = session.queries.openings
      .filter(({ fields }) => fields.name && this.games.some((game) => game.name === fields.game))
      .map(openingRow);
    const others = [hasHouse && this.house(), this.friend()];
    const rules = h("a", { class: "figure", href: `#/game/${name}` }, "Read the rules");
    const nobody = emptyState(
      "Nobody is waiting",
      "Open rooms, and bots that take challenges, show here.",
    );
    const ways = this.isChallenging ? [this.challenge(), ...others] : [...others, this.challenge()];
    const about = h("p", "muted", summary?.replace(/\.$/, ""), ". ", rules);
    return {
      top: [
        heading("Play in the browser", capitalised(name), about),
        h("nav", "tabs", gameTabs(this.games, name, "play")),
        h("div", "ways", ways),
      ],
      left: [h("div", "stack", identityCard(this.overview), this.settings.draw())],
      right: [
        section(
          "Waiting for players",
          openings.length > 0 ? h("div", "card list", openings) : nobody,
        ),
      ],
    };
  }
}
