// What a seat in Mafia knows, from the server's views of it, and what it has heard in words.

/**
 * @typedef {object} TownView Players are listed by name, so that their order tells no role.
 * @property {string} role
 * @property {number} day
 * @property {number | null} round `null` at night.
 * @property {number} rounds
 * @property {{name: string, is_dead: boolean, known: string | null, vote: number | null}[]} players
 */

/** @typedef {{kind: "news" | "secret" | "speech", speaker?: string, text: string}} StoryLine */

/**
 * @typedef {object} MafiaKnowledge
 * @property {TownView | null} town
 * @property {{text: string, has_subject: boolean}[]} phrases
 * @property {StoryLine[]} story
 * @property {{town: TownView, lines: number, at: number} | null} dusk How the latest night began.
 */

/**
 * @typedef {{kind: "day", of: number}
 *   | {kind: "dealt", of: {role: string, allies: string[]}}
 *   | {kind: "said", of: {speaker: string, message: number, subject?: string, recipient?: string}}
 *   | {kind: "voted", of: {voter: string, target: string | null}}
 *   | {kind: "lynched" | "killed", of: {name: string, role: string | null}}
 *   | {kind: "investigated", of: {suspect: string, is_mafia: boolean}}
 *   | {kind: "no_lynch" | "night" | "alive", of: unknown}} Announcement
 */

/** @type {Record<string, {title: string, aim: string, nightAction?: string}>} */
export const ROLES = {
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

/** @param {string} text @returns {StoryLine} */
const news = (text) => ({ kind: "news", text });

/** @param {string} text @returns {StoryLine} */
const secret = (text) => ({ kind: "secret", text });

/**
 * `null` for what the town's picture shows anyway.
 * @param {Announcement} announcement
 * @param {MafiaKnowledge["phrases"]} phrases
 * @returns {StoryLine | null}
 */
function storyLine({ kind, of }, phrases) {
  switch (kind) {
    case "day":
      return news(of > 0 ? `Dawn of day ${of}.` : "Day 0. Nobody votes today.");
    case "dealt":
      return of.allies.length > 0 ? secret(`Your allies: ${of.allies.join(", ")}.`) : null;
    case "said": {
      const words = [of.recipient && `${of.recipient},`, phrases[of.message].text, of.subject];
      return { kind: "speech", speaker: of.speaker, text: `“${words.filter(Boolean).join(" ")}”` };
    }
    case "voted":
      return { kind: "speech", speaker: of.voter, text: `votes to lynch ${of.target ?? "no one"}` };
    case "lynched":
    case "killed": {
      const death = kind === "lynched" ? "The town has lynched" : "In the night, the mafia killed";
      return news(`${death} ${of.name}${of.role ? `, who was ${ROLES[of.role].title}` : ""}.`);
    }
    case "no_lynch":
      return news("Nobody is lynched today.");
    case "investigated":
      return secret(
        `You have found that ${of.suspect} is ${of.is_mafia ? "" : "not "}in the mafia.`,
      );
    default:
      return null;
  }
}

/**
 * @param {MafiaKnowledge} knowledge
 * @param {{phrases?: MafiaKnowledge["phrases"], heard?: Announcement, town?: TownView}} view
 */
export function seeMafiaView(knowledge, { phrases, heard, town }) {
  const { story } = knowledge;
  if (phrases) knowledge.phrases = phrases;
  const line = heard && storyLine(heard, knowledge.phrases);
  if (line) story.push(line);
  if (!town) return;
  if (town.round === null && knowledge.town?.round !== null) {
    story.push(news(`Night ${town.day} falls.`));
    knowledge.dusk = { town, lines: story.length, at: Date.now() };
  }
  knowledge.town = town;
}
