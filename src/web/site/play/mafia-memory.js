// What a seat in Mafia knows, gathered from its own lines in either wording.

import { objectionIn } from "./widgets.js";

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

/** @type {[RegExp, MafiaMemory["story"][0]["kind"], ((memory: MafiaMemory, found: string[]) => unknown)?][]} */
const SENTENCES = [
  [/^\S+ says "/, "speech"],
  [
    /^(\S+) (?:votes to kill (.+)|has voted to lynch (.+)\.)$/,
    "speech",
    (memory, [, voter, published, controller]) => {
      memory.votes = [
        ...memory.votes.filter(([earlier]) => earlier !== voter),
        [voter, published ?? controller],
      ];
    },
  ],
  [
    /^(?:Rise and shine! Today is|Dawn of) day (\d+)\.$/,
    "news",
    (memory, [, day]) => Object.assign(memory, { day: Number(day), phase: "day", votes: [] }),
  ],
  [/^(No voting will occur|Be warned: |These players are still alive: )/, "news"],
  [
    /^You are (?:the|a member of the) (cop|doctor|mafia)\.?$/,
    "secret",
    (memory, [, role]) => (memory.role = role),
  ],
  [
    /^The town has killed (\S+)!$/,
    "news",
    (memory, [, name]) => Object.assign(memory, { phase: "verdict", dead: [...memory.dead, name] }),
  ],
  [/^The town opted to lynch no one/, "news", (memory) => (memory.phase = "verdict")],
  [/^They were (a|the) .*/, "news", (memory, [text]) => noteRoleOfDead(memory, text)],
  [/^It is night\. /, "secret", (memory) => Object.assign(memory, { phase: "night", votes: [] })],
  [
    /^Last night, (\S+) was killed\..*/,
    "news",
    (memory, [text, name]) => {
      memory.dead.push(name);
      noteRoleOfDead(memory, text);
    },
  ],
  [
    /^Investigations showed that (\S+) is (\w+)-aligned/,
    "secret",
    (memory, [, name, side]) => memory.known.push([name, side]),
  ],
];

/** A wake-up that needs no answer comes as `@info`, in the same words. @param {MafiaMemory} memory @param {ServerLine} line */
export function hearMafia(memory, line) {
  const text = line.text.trim();
  if (!line.word && !text) {
    // The first block has only the names.
    memory.isAsked = memory.day >= 0;
    memory.isHearingAllies = false;
  } else if (memory.isHearingAllies) {
    memory.known.push([text, "mafia"]);
  } else if (text === "Your allies are:") {
    memory.isHearingAllies = true;
  } else if (!hearSentence(memory, text) && line.word) {
    hearAdvice(memory, line);
  }
}

/** Says whether the text is one of the game's sentences. @param {MafiaMemory} memory @param {string} text */
function hearSentence(memory, text) {
  for (const [pattern, kind, learn] of SENTENCES) {
    const found = text.match(pattern);
    if (!found) continue;
    learn?.(memory, found);
    memory.story.push({ kind, text });
    return true;
  }
  return false;
}

/** What the server explains to any person. @param {MafiaMemory} memory @param {ServerLine} line */
function hearAdvice(memory, line) {
  const phrase = line.text.match(/^\s*say (\d+)\s+(NAME)?\s*(.*?)\s*(?:NAME)?$/);
  if (phrase)
    memory.phrases.push({ id: phrase[1], text: phrase[3], hasSubject: Boolean(phrase[2]) });
  memory.round = line.text.match(/^Day \d+, (round [^.]+)\./)?.[1] ?? memory.round;
  const objection = objectionIn(line);
  if (objection) Object.assign(memory, { isAsked: true, objection });
}
