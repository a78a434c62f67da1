// What a seat in Mafia knows, gathered from its own lines in either wording.

import { objectionIn } from "../widgets.js";

/**
 * @typedef {object} MafiaMemory Players are known by name, in lists, since a name may be any word.
 * @property {number} day −1 before the first.
 * @property {"day" | "verdict" | "night"} phase
 * @property {string} round In the server's words.
 * @property {boolean} isAsked
 * @property {string} role
 * @property {boolean} isHearingAllies
 * @property {[name: string, role: string][]} known A role, or the side that the cop found.
 * @property {string[]} dead In the order of their deaths.
 * @property {[voter: string, target: string][]} votes
 * @property {{id: string, text: string, hasSubject: boolean}[]} phrases
 * @property {{kind: "news" | "secret" | "speech", text: string}[]} story
 * @property {string} objection
 */

/** @returns {MafiaMemory} */
export const blankMemory = () => ({
  day: -1,
  phase: "day",
  round: "",
  isAsked: false,
  role: "villager",
  isHearingAllies: false,
  known: [],
  dead: [],
  votes: [],
  phrases: [],
  story: [],
  objection: "",
});

/** @param {MafiaMemory} memory @param {string} text */
function noteRoleOfDead(memory, text) {
  const role = text.match(/They were (?:a|the) (\w+)/)?.[1];
  if (role)
    memory.known.push([memory.dead[memory.dead.length - 1], role === "mafioso" ? "mafia" : role]);
}

/**
 * @typedef {object} Sentence A sentence that the game sends to a seat.
 * @property {RegExp} pattern
 * @property {MafiaMemory["story"][0]["kind"]} kind
 * @property {(memory: MafiaMemory, found: string[]) => void} [learn] Takes the pattern's match.
 */

/** @type {Sentence[]} */
const SENTENCES = [
  { pattern: /^\S+ says "/, kind: "speech" },
  {
    pattern: /^(\S+) (?:votes to kill (.+)|has voted to lynch (.+)\.)$/,
    kind: "speech",
    learn(memory, [, voter, publishedTarget, controllerTarget]) {
      memory.votes = memory.votes.filter(([earlierVoter]) => earlierVoter !== voter);
      memory.votes.push([voter, publishedTarget ?? controllerTarget]);
    },
  },
  {
    pattern: /^(?:Rise and shine! Today is|Dawn of) day (\d+)\.$/,
    kind: "news",
    learn(memory, [, day]) {
      memory.day = Number(day);
      memory.phase = "day";
      memory.votes = [];
    },
  },
  { pattern: /^(No voting will occur|Be warned: |These players are still alive: )/, kind: "news" },
  {
    pattern: /^You are (?:the|a member of the) (cop|doctor|mafia)\.?$/,
    kind: "secret",
    learn(memory, [, role]) {
      memory.role = role;
    },
  },
  {
    pattern: /^The town has killed (\S+)!$/,
    kind: "news",
    learn(memory, [, name]) {
      memory.phase = "verdict";
      memory.dead.push(name);
    },
  },
  {
    pattern: /^The town opted to lynch no one/,
    kind: "news",
    learn(memory) {
      memory.phase = "verdict";
    },
  },
  {
    pattern: /^They were (a|the) .*/,
    kind: "news",
    learn(memory, [text]) {
      noteRoleOfDead(memory, text);
    },
  },
  {
    pattern: /^It is night\. /,
    kind: "secret",
    learn(memory) {
      memory.phase = "night";
      memory.votes = [];
    },
  },
  {
    pattern: /^Last night, (\S+) was killed\..*/,
    kind: "news",
    learn(memory, [text, name]) {
      memory.dead.push(name);
      noteRoleOfDead(memory, text);
    },
  },
  {
    pattern: /^Investigations showed that (\S+) is (\w+)-aligned/,
    kind: "secret",
    learn(memory, [, name, side]) {
      memory.known.push([name, side]);
    },
  },
];

/**
 * A wake-up that needs no answer comes as `@info`, in the same words.
 * @param {MafiaMemory} memory
 * @param {ServerLine} line
 */
export function handleMafiaLine(memory, line) {
  const text = line.text.trim();
  if (!line.word && !text) {
    // The first block has only the names.
    memory.isAsked = memory.day >= 0;
    memory.isHearingAllies = false;
  } else if (memory.isHearingAllies) {
    memory.known.push([text, "mafia"]);
  } else if (text === "Your allies are:") {
    memory.isHearingAllies = true;
  } else if (!handleSentence(memory, text) && line.word) {
    handleHint(memory, line);
  }
}

/**
 * Says whether the text is one of the game's sentences.
 * @param {MafiaMemory} memory
 * @param {string} text
 */
function handleSentence(memory, text) {
  for (const { pattern, kind, learn } of SENTENCES) {
    const found = text.match(pattern);
    if (!found) continue;
    learn?.(memory, found);
    memory.story.push({ kind, text });
    return true;
  }
  return false;
}

/**
 * What the server explains to any person.
 * @param {MafiaMemory} memory
 * @param {ServerLine} line
 */
function handleHint(memory, line) {
  const phrase = line.text.match(/^\s*say (\d+)\s+(NAME)?\s*(.*?)\s*(?:NAME)?$/);
  if (phrase) {
    const [, id, subject, text] = phrase;
    memory.phrases.push({ id, text, hasSubject: Boolean(subject) });
  }
  memory.round = line.text.match(/^Day \d+, (round [^.]+)\./)?.[1] ?? memory.round;
  const objection = objectionIn(line);
  if (objection) Object.assign(memory, { isAsked: true, objection });
}
