// The options of a tournament, for creating, editing and cloning one.

import { siteSession } from "../account.js";
import { h } from "../dom.js";
import { checkbox, formDialog, input, labelled, select, valuesOf, wordsOf } from "../forms.js";
import { fieldTime, OWN_ZONE, readTime } from "../times.js";

const FORMATS = ["gauntlet", "round-robin", "swiss", "knockout", "tables", "swiss-tables"];

/** @param {string} text */
function readSettings(text) {
  const pairs = text
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => word.split(/=(.*)/, 2));
  const bad = pairs.find(([key, value]) => !key || !value);
  if (bad) throw new Error(`${bad[0]} is not a setting: write KEY=VALUE, with no spaces inside`);
  return Object.fromEntries(pairs.map(([key, value]) => [key.toLowerCase(), value]));
}

/**
 * Only what differs from `before`, since naming a clone's deadline lets in newer versions.
 * @param {Record<string, string>} values
 * @param {Record<string, string>} before
 * @param {Partial<Plan>} plan
 */
function changesOf(values, before, plan) {
  /** @param {string} text */
  const time = (text) => (text ? { UnixMs: readTime(text) } : "OnOrder");
  const set = readSettings(values.settings);
  /** @type {[field: string, key: string, read: (text: string) => unknown][]} */
  const readers = [
    ["format", "format", String],
    ["games", "games", Number],
    ["rounds", "rounds", (text) => Number(text) || null],
    ["vary", "vary", (text) => text.trim() || null],
    ["baselines", "baselines", wordsOf],
    ["wait", "wait_ms", (text) => 1000 * Number(text)],
    ["deadline", "deadline", time],
    ["start", "start", time],
    ["seed", "seed", (text) => (text ? Number(text) : null)],
  ];
  const unset = Object.keys(plan.settings ?? {}).filter((key) => !Object.hasOwn(set, key));
  if (plan.vary && !values.vary.trim()) unset.push(plan.vary.split("=")[0]);
  const changed = readers.filter(([field]) => field in values && values[field] !== before[field]);
  return {
    ...Object.fromEntries(changed.map(([field, key, read]) => [key, read(values[field])])),
    hosted: Boolean(values.hosted),
    round_at_a_time: Boolean(values.held),
    set,
    unset,
  };
}

/** @param {Partial<Plan>} plan */
function planFields(plan) {
  const settings = Object.entries(plan.settings ?? {}).map((pair) => pair.join("="));
  /** @param {string} name @param {number | null | undefined} value */
  const number = (name, value, least = 1) =>
    input(name, { type: "number", min: least, value: value ?? "" });
  /** @param {string} name @param {number | null | undefined} value */
  const moment = (name, value) => input(name, { type: "datetime-local", value: fieldTime(value) });
  return {
    format: labelled("Format", select("format", FORMATS, plan.format ?? "")),
    games: labelled(
      "Matches for each pairing",
      number("games", plan.games),
      "An even number gives both sides each deal.",
    ),
    rounds: labelled(
      "Rounds",
      number("rounds", plan.rounds),
      "Leave it empty for the usual number.",
    ),
    baselines: labelled(
      "Baselines",
      input("baselines", { value: (plan.baselines ?? []).join(", ") }),
      "Players, house or house-random.",
    ),
    deadline: labelled(
      "Deadline",
      moment("deadline", plan.deadline_ms),
      `In ${OWN_ZONE}. With none, it is the start.`,
    ),
    start: labelled(
      "Starts by itself at",
      moment("start", plan.start_at_ms),
      "With none, it starts on your word.",
    ),
    settings: labelled(
      "Settings",
      input("settings", { value: settings.join(" ") }),
      "Such as time=5000.",
    ),
    vary: labelled(
      "A setting that varies",
      input("vary", { value: plan.vary ?? "" }),
      "Such as map=a,b,c. Everyone plays each value equally often.",
    ),
    wait: labelled(
      "Seconds until the absent forfeit",
      number("wait", (plan.wait_ms ?? 60_000) / 1000, 0),
    ),
    seed: labelled(
      "Seed",
      number("seed", null, 0),
      "It draws the seeding in place of the ratings.",
    ),
  };
}

/**
 * @param {{title: string, verb: string, plan: Partial<Plan>, isNew?: boolean}} about
 * @param {HTMLElement[]} ownFields
 * @param {(values: Record<string, string>, changes: object) => Promise<string>} submit
 */
export function planDialog({ title, verb, plan, isNew }, ownFields, submit) {
  const fields = planFields(plan);
  const content = [
    h("div", "fields", ownFields, Object.values(fields)),
    siteSession.hosts_bots &&
      checkbox("hosted", "Play the bots that were handed in, and no connections", plan.hosted),
    checkbox("held", "Hold each round after the first until I release it", plan.round_at_a_time),
  ];
  const form = formDialog(title, content, verb, (values) =>
    submit(values, changesOf(values, before, plan)),
  );
  const before = isNew ? { deadline: "", start: "" } : valuesOf(form);
  function showWhatApplies() {
    const { format, hosted } = valuesOf(form);
    /** @type {[HTMLElement, boolean][]} */
    const conditions = [
      [fields.rounds, ["swiss", "tables", "swiss-tables"].includes(format)],
      [fields.baselines, format === "gauntlet"],
      [fields.deadline, Boolean(hosted)],
      [fields.wait, !hosted],
    ];
    for (const [field, applies] of conditions) {
      field.hidden = !applies;
      field.querySelector("input")?.toggleAttribute("disabled", !applies);
    }
  }
  form.onchange = showWhatApplies;
  showWhatApplies();
}
