// Mafia with buttons. A living player's town is drawn from its own lines, and the dead watch as any spectator does.

import { badge, capitalised, h, seatColour, update } from "../dom.js";
import { chooser } from "../parts.js";
import { blankMemory, hearMafia } from "./mafia-memory.js";
import { spectatorView } from "./spectator.js";
import { button, prompt, updateLog } from "./widgets.js";

/** @typedef {import("./mafia-memory.js").MafiaMemory} MafiaMemory */

/** @type {Record<string, {title: string, aim: string, deed?: string}>} */
const ROLES = {
  mafia: {
    title: "in the mafia",
    aim: "Kill by night and blend in by day, until half of the living are mafia.",
    deed: "Kill",
  },
  cop: {
    title: "the cop",
    aim: "Each night you learn one player's side. Get the mafia lynched.",
    deed: "Investigate",
  },
  doctor: {
    title: "the doctor",
    aim: "Each night you protect one player. Get the mafia lynched.",
    deed: "Protect",
  },
  villager: { title: "a villager", aim: "Listen, and vote to get the mafia lynched." },
};

class Town {
  element = h("div", "play-mafia");
  status = h("div");
  town = h("div");
  choices = h("div", "card padded stack");
  story = h("div", {
    class: "heard card",
    tabindex: 0,
    role: "log",
    "aria-label": "What you have heard",
  });
  living = h("div", "stage", h("div", "stack", this.status, this.town, this.choices), this.story);
  speech = { phrase: "6", subject: "", recipient: "" };

  /** @param {Table<MafiaMemory>} table */
  constructor(table) {
    this.table = table;
    this.memory = table.seat.knowledge;
    this.players = table.seat.players;
    this.own = this.players[table.seat.seat];
    this.view = spectatorView(table);
    this.element.append(this.living, this.view.element);
  }

  /** @param {string} label @param {string} line @param {{kind?: string, name?: string}} [options] */
  choice(label, line, options) {
    const answer = () => {
      Object.assign(this.memory, { isAsked: false, objection: "" });
      this.table.answer(line);
    };
    return button(label, answer, {
      ...options,
      isOn: this.memory.isAsked && this.table.isPlaying(),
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

  /** What can be done to a living player now. @param {string} name */
  deed(name) {
    const { phase, day, role } = this.memory;
    const { deed } = ROLES[role];
    if (phase === "night" && deed && (name !== this.own || role === "doctor"))
      return this.choice(deed, name, { name: `${deed} ${name}` });
    const mayVote = phase === "day" && day > 0 && name !== this.own;
    return mayVote && this.choice("Vote", `vote ${name}`, { name: `Vote to lynch ${name}` });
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
      !isDead && this.deed(name),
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
      chooser(label, options, speech[part], (value) => {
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
      this.choice("Say it", line),
    );
  }

  advice() {
    const { isAsked, phase, day, round, objection, role } = this.memory;
    if (!isAsked) return prompt(false, this.table.seat.awaited || "Waiting for the others.");
    const again = objection && `Try again: ${objection}. `;
    if (phase === "night")
      return prompt(true, again, `It is night. Choose whom to ${ROLES[role].deed?.toLowerCase()}.`);
    const options = day > 0 ? "Vote, speak or listen." : "Speak or listen: nobody votes today.";
    return prompt(true, again, round && `${capitalised(round)}. `, options);
  }

  drawChoices() {
    const { phase, day } = this.memory;
    const byDay = () => [
      this.choice("Listen", "", { kind: "primary" }),
      day > 0 && this.choice("Vote for no one", "vote no one"),
      this.choice("End my day", "pass"),
    ];
    update(
      this.choices,
      h("div", "inline wrapping", phase === "night" ? this.choice("Choose no one", "") : byDay()),
      phase !== "night" && this.composer(),
    );
  }

  draw() {
    const { phase, day, role, story } = this.memory;
    const isWatching = !this.table.isPlaying() && !this.table.seat.isLost;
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
    this.choices.hidden = !this.table.isPlaying();
    update(this.status, this.table.isPlaying() && this.advice());
    this.drawChoices();
    updateLog(
      this.story,
      story.map((told) => this.storyLine(told)),
    );
  }
}

/** @type {Controls<MafiaMemory>} */
export const mafiaControls = {
  begin: blankMemory,
  hear: hearMafia,
  mount: (table) => new Town(table),
};
