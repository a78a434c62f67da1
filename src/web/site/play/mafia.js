// Mafia with buttons. A living player's town is drawn from its own lines, and the dead watch as any
// spectator does.

import { badge, capitalised, h, seatColour, update } from "../dom.js";
import { dropdown } from "../parts.js";
import { blankMemory, handleMafiaLine } from "./mafia-memory.js";
import { spectatorView } from "./spectator.js";
import { button, turnPrompt, updateLog } from "../widgets.js";

/** @typedef {import("./mafia-memory.js").MafiaMemory} MafiaMemory */

/** @type {Record<string, {title: string, aim: string, nightAction?: string}>} */
const ROLES = {
  mafia: {
    title: "in the mafia",
    aim: "Kill by night and blend in by day, until half of the living are mafia.",
    nightAction: "Kill",
  },
  cop: {
    title: "the cop",
    aim: "Each night you learn one player's side. Get the mafia lynched.",
    nightAction: "Investigate",
  },
  doctor: {
    title: "the doctor",
    aim: "Each night you protect one player. Get the mafia lynched.",
    nightAction: "Protect",
  },
  villager: { title: "a villager", aim: "Listen, and vote to get the mafia lynched." },
};

class Town {
  element = h("div", "play-mafia");
  status = h("div");
  town = h("div");
  actionPanel = h("div", "card padded stack");
  story = h("div", {
    class: "heard card",
    tabindex: 0,
    role: "log",
    "aria-label": "What you have heard",
  });
  living = h(
    "div",
    "stage",
    h("div", "stack", this.status, this.town, this.actionPanel),
    this.story,
  );
  speech = { phrase: "6", subject: "", recipient: "" };

  /** @param {SeatContext<MafiaMemory>} context */
  constructor(context) {
    this.context = context;
    this.memory = context.seat.knowledge;
    this.players = context.seat.players;
    this.own = this.players[context.seat.seat];
    this.view = spectatorView(context);
    this.element.append(this.living, this.view.element);
  }

  /**
   * @param {string} label
   * @param {string} line
   * @param {{kind?: string, name?: string}} [options]
   */
  answerButton(label, line, options) {
    const answer = () => {
      Object.assign(this.memory, { isAsked: false, objection: "" });
      this.context.answer(line);
    };
    return button(label, answer, {
      ...options,
      isOn: this.memory.isAsked && this.context.isPlaying(),
    });
  }

  /** @param {string} name */
  avatar(name) {
    const face = h(
      "i",
      { class: "avatar", title: name },
      name[0].toUpperCase(),
      name.match(/\d{1,2}$/)?.[0],
    );
    face.style.background = `color-mix(in srgb, ${seatColour(this.players.indexOf(name))} 55%, black)`;
    return face;
  }

  /**
   * What can be done to a living player now.
   * @param {string} name
   */
  targetButton(name) {
    const { phase, day, role } = this.memory;
    const { nightAction } = ROLES[role];
    if (phase === "night" && nightAction && (name !== this.own || role === "doctor"))
      return this.answerButton(nightAction, name, { name: `${nightAction} ${name}` });
    const mayVote = phase === "day" && day > 0 && name !== this.own;
    return mayVote && this.answerButton("Vote", `vote ${name}`, { name: `Vote to lynch ${name}` });
  }

  /** @param {string} name */
  person(name) {
    const { dead, known, votes, role } = this.memory;
    const isDead = dead.includes(name);
    const shown = name === this.own ? role : known.findLast(([other]) => other === name)?.[1];
    const against = votes.flatMap(([voter, target]) =>
      target === name ? [this.avatar(voter)] : [],
    );
    return h(
      "div",
      { class: isDead ? "neighbour gone" : "neighbour", "data-key": name },
      this.avatar(name),
      h("b", {}, name),
      h(
        "div",
        "badges",
        name === this.own && badge("open", "you"),
        shown && badge(shown),
        isDead && badge("dead"),
      ),
      h("div", { class: "against", title: "Votes against" }, against),
      !isDead && this.targetButton(name),
    );
  }

  /** @param {MafiaMemory["story"][0]} told */
  storyLine({ kind, text }) {
    if (kind !== "speech") return h("p", kind === "secret" ? "news secret" : "news", text);
    const [name, ...words] = text.split(" ");
    return h(
      "p",
      "speech",
      this.avatar(name),
      h("span", {}, h("b", {}, name), " ", words.join(" ")),
    );
  }

  composer() {
    const { speech, memory } = this;
    const others = this.players.filter((name) => name !== this.own);
    speech.subject ||= others[0];
    /** @param {string} label @param {keyof Town["speech"]} part @param {SelectOption[]} options */
    const list = (label, part, options) =>
      dropdown(label, options, speech[part], (value) => {
        speech[part] = value;
        this.draw();
      });
    const hasSubject = memory.phrases.find(({ id }) => id === speech.phrase)?.hasSubject;
    const phrases = memory.phrases.map(({ id, text }) => ({ value: id, text }));
    const subjects = this.players.map((name) => ({ value: name, text: name }));
    const recipients = [
      { value: "", text: "to everyone" },
      ...others.map((name) => ({ value: name, text: `to ${name}` })),
    ];
    const line = ["say", speech.phrase, hasSubject && speech.subject, speech.recipient]
      .filter(Boolean)
      .join(" ");
    return h(
      "div",
      "inline wrapping composer",
      list("What to say", "phrase", phrases),
      hasSubject && list("About whom", "subject", subjects),
      list("To whom", "recipient", recipients),
      this.answerButton("Say it", line),
    );
  }

  advice() {
    const { isAsked, phase, day, round, objection, role } = this.memory;
    if (!isAsked) return turnPrompt(false, this.context.seat.awaited || "Waiting for the others.");
    const again = objection && `Try again: ${objection}. `;
    if (phase === "night")
      return turnPrompt(
        true,
        again,
        `It is night. Choose whom to ${ROLES[role].nightAction?.toLowerCase()}.`,
      );
    const options = day > 0 ? "Vote, speak or listen." : "Speak or listen: nobody votes today.";
    return turnPrompt(true, again, round && `${capitalised(round)}. `, options);
  }

  drawActionPanel() {
    const { phase, day } = this.memory;
    const byDay = () => [
      this.answerButton("Listen", "", { kind: "primary" }),
      day > 0 && this.answerButton("Vote for no one", "vote no one"),
      this.answerButton("End my day", "pass"),
    ];
    update(
      this.actionPanel,
      h(
        "div",
        "inline wrapping",
        phase === "night" ? this.answerButton("Choose no one", "") : byDay(),
      ),
      phase !== "night" && this.composer(),
    );
  }

  draw() {
    const { phase, day, role, story } = this.memory;
    const isWatching = !this.context.isPlaying() && !this.context.seat.isLost;
    this.living.hidden = isWatching;
    this.view.element.hidden = !isWatching;
    if (isWatching) return this.view.draw();
    if (day < 0) return;
    const people = this.players.map((name) => this.person(name));
    this.town.className = `town ${phase}`;
    update(
      this.town,
      h(
        "div",
        "sky",
        h("h2", {}, `${phase === "night" ? "Night" : "Day"} ${day}`),
        h("p", "own-role", h("b", {}, `You are ${ROLES[role].title}. `), ROLES[role].aim),
      ),
      h("div", people.length > 8 ? "neighbours many" : "neighbours", people),
    );
    this.actionPanel.hidden = !this.context.isPlaying();
    update(this.status, this.context.isPlaying() && this.advice());
    this.drawActionPanel();
    updateLog(
      this.story,
      story.map((told) => this.storyLine(told)),
    );
  }
}

/** @type {Controls<MafiaMemory>} */
export const mafiaControls = {
  begin: blankMemory,
  handleLine: handleMafiaLine,
  mount: (context) => new Town(context),
};
