// Mafia with buttons. A living player's town is drawn from its seat's view, and the dead watch as
// any spectator does.

import { badge, h, update } from "../dom.js";
import { avatar } from "../games/avatar.js";
import { dropdown } from "../parts.js";
import { button, updateLog } from "../widgets.js";
import { ROLES, seeMafiaView } from "./mafia-story.js";
import { spectatorView } from "./spectator.js";
import { mayAnswer, ownTurnPrompt, statusPrompt, waitingPrompt } from "./turn.js";

/** @typedef {import("./mafia-story.js").MafiaKnowledge} MafiaKnowledge */
/** @typedef {import("./mafia-story.js").TownView} TownView */

/** Bots are through with a night in no time, and a villager would never see it. */
const SHORTEST_NIGHT_MS = 2500;
const MOST_LARGE_CARDS = 8;

class Town {
  element = h("div", "stack play-mafia");
  status = h("div");
  town = h("div");
  actionPanel = h("div", "card padded stack");
  story = h("div", {
    class: "heard card",
    tabindex: 0,
    role: "log",
    "aria-label": "What you have heard",
  });
  aside = h("div", "stack", this.story);
  living = h(
    "div",
    "stage",
    h("div", "stack", this.status, this.town, this.actionPanel),
    this.aside,
  );
  speech = { phrase: "6", subject: "", recipient: "" };
  /** Whether the page still shows a night that the server has ended. */
  isHoldingNight = false;
  dawnTimer = 0;

  /** @param {SeatContext<MafiaKnowledge>} context */
  constructor(context) {
    this.context = context;
    this.knowledge = context.seat.knowledge;
    this.players = context.seat.players;
    this.own = this.players[context.seat.seat];
    this.view = spectatorView(context);
    this.element.append(this.living, this.view.element);
  }

  get mayAct() {
    return mayAnswer(this.context.seat) && !this.isHoldingNight;
  }

  /**
   * @param {string} label
   * @param {string} line
   * @param {{kind?: string, name?: string, takesEveryClick?: boolean}} [options]
   */
  answerButton(label, line, options) {
    return button(label, () => this.context.answer(line), { ...options, isOn: this.mayAct });
  }

  /** @param {string} name */
  face(name) {
    return avatar(name, this.players.indexOf(name));
  }

  /**
   * What can be done to a living player now.
   * @param {TownView} town
   * @param {string} name
   */
  targetButton({ round, day, role }, name) {
    const { nightAction } = ROLES[role];
    if (round === null && nightAction && (name !== this.own || role === "doctor"))
      return this.answerButton(nightAction, name, { name: `${nightAction} ${name}` });
    const mayVote = round !== null && day > 0 && name !== this.own;
    return mayVote && this.answerButton("Vote", `vote ${name}`, { name: `Vote to lynch ${name}` });
  }

  /** @param {TownView} town @param {string} name */
  person(town, name) {
    const index = town.players.findIndex((player) => player.name === name);
    const { is_dead: isDead, known } = town.players[index];
    // To the mafia, it goes without saying.
    const isNews = known !== "village" || town.role === "cop";
    const against = town.players.filter(({ vote }) => vote === index);
    return h(
      "div",
      { class: isDead ? "neighbour gone" : "neighbour", "data-key": name },
      this.face(name),
      h("b", {}, name),
      h(
        "div",
        "badges",
        name === this.own && badge("open", "you"),
        known && isNews && badge(known),
        isDead && badge("dead"),
      ),
      h(
        "div",
        { class: "against", title: "Votes against" },
        against.map((voter) => this.face(voter.name)),
      ),
      !isDead && this.targetButton(town, name),
    );
  }

  /** @param {import("./mafia-story.js").StoryLine} line */
  storyLine({ kind, speaker, text }) {
    if (!speaker) return h("p", kind === "secret" ? "news secret" : "news", text);
    return h("p", "speech", this.face(speaker), h("span", {}, h("b", {}, speaker), " ", text));
  }

  composer() {
    const { speech, knowledge } = this;
    const others = this.players.filter((name) => name !== this.own);
    speech.subject ||= others[0];
    /** @param {string} label @param {keyof Town["speech"]} part @param {SelectOption[]} options */
    const list = (label, part, options) =>
      dropdown(label, options, speech[part], (value) => {
        speech[part] = value;
        this.draw();
      });
    const hasSubject = knowledge.phrases[Number(speech.phrase)].has_subject;
    const phrases = knowledge.phrases.map(({ text }, number) => ({ value: String(number), text }));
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

  /** @param {TownView} town */
  advice({ day, round, rounds, role }) {
    const { seat } = this.context;
    const { nightAction } = ROLES[role];
    if (round === null) {
      if (!nightAction) return statusPrompt("It is night, and you sleep until dawn.");
      if (!this.mayAct) return statusPrompt("It is night. Waiting for the dawn.");
      return ownTurnPrompt(seat, `It is night. Choose whom to ${nightAction.toLowerCase()}.`);
    }
    if (!this.mayAct) return waitingPrompt(seat);
    const options = day > 0 ? "Vote, speak or listen." : "Speak or listen: nobody votes today.";
    return ownTurnPrompt(seat, `Round ${round} of ${rounds}. ${options}`);
  }

  /** @param {TownView} town */
  drawActionPanel({ round, day, role }) {
    const isNight = round === null;
    this.actionPanel.hidden = !this.context.isPlaying() || (isNight && !ROLES[role].nightAction);
    const byDay = () => [
      this.answerButton("Listen", "", { kind: "primary", takesEveryClick: true }),
      day > 0 && this.answerButton("Vote for no one", "vote no one"),
      this.answerButton("End my day", "pass"),
    ];
    update(
      this.actionPanel,
      h("div", "inline wrapping", isNight ? this.answerButton("Choose no one", "") : byDay()),
      !isNight && this.composer(),
    );
  }

  /** The town and the story as they are to be shown now. */
  moment() {
    const { town, story, dusk } = this.knowledge;
    const nightLeft = dusk ? dusk.at + SHORTEST_NIGHT_MS - Date.now() : 0;
    const hasDawned = town?.round !== null;
    this.isHoldingNight = hasDawned && nightLeft > 0;
    if (!dusk || !this.isHoldingNight) return { town, story };
    clearTimeout(this.dawnTimer);
    this.dawnTimer = setTimeout(() => this.context.signal.aborted || this.draw(), nightLeft);
    return { town: dusk.town, story: story.slice(0, dusk.lines) };
  }

  draw() {
    const { seat, talk } = this.context;
    const isWatching = !this.context.isPlaying() && !seat.isLost;
    this.living.hidden = isWatching;
    this.view.element.hidden = !isWatching;
    const talkPlace = isWatching ? this.element : this.aside;
    if (talk.parentNode !== talkPlace) talkPlace.append(talk);
    if (isWatching) return this.view.draw();
    const { town, story } = this.moment();
    if (!town) return;
    const { title, aim } = ROLES[town.role];
    const people = this.players.map((name) => this.person(town, name));
    this.town.className = town.round === null ? "town night" : "town day";
    update(
      this.town,
      h(
        "div",
        "sky",
        h("h2", {}, `${town.round === null ? "Night" : "Day"} ${town.day}`),
        h("p", "own-role", h("b", {}, `You are ${title}. `), aim),
      ),
      h("div", people.length > MOST_LARGE_CARDS ? "neighbours many" : "neighbours", people),
    );
    update(this.status, this.context.isPlaying() && this.advice(town));
    this.drawActionPanel(town);
    updateLog(
      this.story,
      story.map((line) => this.storyLine(line)),
    );
  }
}

/** @type {Controls<MafiaKnowledge>} */
export const mafiaControls = {
  begin: () => ({ town: null, phrases: [], story: [], dusk: null }),
  see: seeMafiaView,
  objectionToTalk: ({ town }) => (town?.round === null ? "There is no talk at night." : undefined),
  mount: (context) => new Town(context),
};
