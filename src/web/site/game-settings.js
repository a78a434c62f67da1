// The settings of a match, in words.

import { capitalised } from "./dom.js";

/**
 * @typedef {object} SettingGuide
 * @property {string} key
 * @property {string} label
 * @property {string} help
 * @property {string[]} [choices]
 * @property {(value: string) => string} [worded] Where the bare value would say too little.
 */

/** Of Tankode. */
export const TICKS_A_SECOND = 120;

/** @param {string} ms */
const timeText = (ms) => (Number(ms) === 0 ? "none" : `${Number(ms) / 1000} s`);

/** @param {string} ticks */
const ticksText = (ticks) => `${Number((Number(ticks) / TICKS_A_SECOND).toFixed(2))} s`;

/** @type {SettingGuide} */
const SEATS = { key: "seats", label: "Players", help: "How many seats the match has." };

/** @type {SettingGuide} */
const SEED = {
  key: "seed",
  label: "Seed",
  help: "A number that decides all that is random. Usually it is drawn anew, and shown at the end.",
};

/** @type {SettingGuide[]} */
const CLOCK = [
  { key: "time", label: "Time bank", help: "A bot's thinking time for the whole match, in ms." },
  { key: "delay", label: "Free time a reply", help: "The ms of each reply that cost nothing." },
  { key: "startup", label: "Time to start", help: "More free ms, for a bot's first reply." },
  { key: "increment", label: "Increment", help: "The ms added to the bank after each reply." },
].map((setting) => ({ ...setting, worded: timeText }));

/** @type {Record<string, SettingGuide[]>} */
const BUILT_IN = {
  pentago: [
    { key: "opening", label: "Random first moves", help: "Up to 8 moves that the server makes." },
  ],
  mafia: [
    { key: "rounds", label: "Rounds a day", help: "How often each player may speak or vote." },
    { key: "days", label: "Most days", help: "After so many, the match is a draw." },
    {
      key: "wording",
      label: "Wording",
      help: "Of the bots' lines. With controller, a night's victim has its role shown.",
      choices: ["published", "controller"],
    },
    { key: "roles", label: "Roles", help: "By seat, as in mafia,cop,… Usually they are dealt." },
  ],
  tankode: [
    {
      key: "arena",
      label: "Arena",
      help: "Usually it is drawn by lot.",
      choices: ["plaza", "keep", "pillars", "spokes", "pinwheel", "bunkers"],
    },
    {
      key: "ticks",
      label: "Longest battle",
      help: "In ticks, of which a second has 120. Then most life wins.",
      worded: ticksText,
    },
    {
      key: "idle",
      label: "Longest lull",
      help: "The battle ends after so many ticks in which nobody is hurt. 0 is no limit.",
      worded: (ticks) => (ticks === "0" ? "no limit" : ticksText(ticks)),
    },
    { key: "charge", label: "Charge a tick", help: "The share of a full shot that a gun gains." },
    { key: "field", label: "Field", help: "A rectangle in place of an arena, such as 12x8." },
    { key: "obstacles", label: "Obstacles", help: "Their corners, as in x,y,x,y,x,y;…" },
    { key: "start", label: "Starting places", help: "By seat, as in x,y,heading;…" },
  ],
};

/** @param {string} game */
const builtInGuides = (game) => (Object.hasOwn(BUILT_IN, game) ? BUILT_IN[game] : []);

/** @param {string} key */
const labelFor = (key) => capitalised(key.replaceAll(/[_-]/g, " "));

/** @param {string} key */
export const isClockSetting = (key) => CLOCK.some((setting) => setting.key === key);

/**
 * All that a match of this game can be given.
 * @param {GameDetails} game
 * @returns {SettingGuide[]}
 */
export function settingGuides({ name, seats, has_turns: hasClock, declared_settings: declared }) {
  const [least, most] = seats ?? [0, 0];
  return [
    ...(least < most ? [{ ...SEATS, help: `From ${least} to ${most}.` }] : []),
    ...builtInGuides(name),
    ...declared.map(({ key, help, allowed, choices }) => ({
      key,
      label: labelFor(key),
      help: [help.replace(/\.$/, ""), allowed].filter(Boolean).map(capitalised).join(". ") + ".",
      choices: choices.length > 0 ? choices : undefined,
    })),
    ...(hasClock ? CLOCK : []),
    SEED,
  ];
}

/** @param {string} game @param {string} key */
const guideFor = (game, key) =>
  [...builtInGuides(game), SEATS, SEED, ...CLOCK].find((setting) => setting.key === key);

/** @param {string} game @param {string} key */
export const settingLabel = (game, key) => guideFor(game, key)?.label ?? labelFor(key);

/** @param {string} game @param {string} key @param {string} value */
export const settingValue = (game, key, value) => guideFor(game, key)?.worded?.(value) ?? value;

/** @param {string} game @param {[key: string, value: string][]} settings */
export const settingsText = (game, settings) =>
  settings
    .map(([key, value]) => `${settingLabel(game, key)}: ${settingValue(game, key, value)}`)
    .join(" · ");
