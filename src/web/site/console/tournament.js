// One tournament as staff see it: what it waits for, who lacks a bot, its disputes and its marks.

import { isOrganiser } from "../account.js";
import { LACKS } from "../bot/deadlines.js";
import { badge, h } from "../dom.js";
import { settingsText } from "../game-settings.js";
import { act } from "../outcome.js";
import { matchesLink, playerLink, section, stateBadge, table } from "../parts.js";
import { queryParams } from "../query-params.js";
import { spanText, zonedTime } from "../times.js";
import { counted, namesText, takesEveryBot } from "../tournament/formatting.js";
import { problem } from "../tournament/notices.js";
import { button } from "../widgets.js";
import { drawMarks } from "./marks.js";
import { ask } from "./orders.js";
import { searched } from "./search.js";
import { scoresText, Steering } from "./steering.js";

const small = { kind: "small" };

/** @param {TournamentDetails["forecast"]} forecast */
function estimate(forecast) {
  if (!forecast || forecast.matches === 0) return null;
  const { entrants, matches, at_once: atOnce, sample, total_ms: total } = forecast;
  const size = `${counted(matches, "match", "matches")} for ${counted(entrants, "entrant")}`;
  if (atOnce === 0) return `It has ${size}, and the server has too few slots to start one.`;
  if (total === null)
    return `It has ${size}. An estimate of its length needs some matches of this game to go by.`;
  return `Estimate: about ${spanText(total)}, for ${size}, ${atOnce} at a time. It goes by ${counted(sample, "recent match", "recent matches")}.`;
}

/** @param {TournamentDetails} details */
function facts({
  headline,
  settings,
  versions_as_of_ms: deadline,
  keeps_versions: keepsVersions,
  forecast,
  decisions,
}) {
  const { state, hosted, baselines, decided, open, expected_start_ms: start } = headline;
  const versions =
    deadline === null ? "The deadline is the start." : `The deadline: ${zonedTime(deadline)}.`;
  return [
    hosted && (keepsVersions ? "The original's versions play." : versions),
    start !== null && `It starts by itself: ${zonedTime(start)}.`,
    state === "open" && start === null && "It waits for an organiser to start it.",
    state !== "open" &&
      `${counted(decided, "match is", "matches are")} decided, and ${open} scheduled.`,
    takesEveryBot(headline) && "Nobody is entered, so every player's bot will play.",
    estimate(forecast),
    `${counted(headline.games, "match", "matches")} for each pairing${headline.vary ? `, on each of ${headline.vary}` : ""}.${baselines.length > 0 ? ` Baselines: ${baselines.join(", ")}.` : ""}`,
    settingsText(headline.game, Object.entries(settings)),
    ...decisions.map(
      ([id, scores]) => `Match ${id} was aborted, and decided: ${scoresText(scores)}.`,
    ),
  ];
}

/** @param {TournamentDetails} details */
function warnings(details) {
  const {
    headline,
    slot_shortage: shortage,
    uneven_languages: uneven,
    ladder_settings: ladder,
  } = details;
  const differing = Object.keys(ladder ?? {}).filter(
    (key) => ladder?.[key] !== details.settings[key],
  );
  return [
    problem(headline),
    headline.awaited_builds &&
      `It waits for the builds of ${namesText(headline.awaited_builds)}. To go on without one, disable that bot.`,
    ...details.build_setbacks.map(
      ([name, why]) => `The build of ${name} was cut short, and is tried again: ${why}.`,
    ),
    shortage &&
      `It waits for workers: a match needs ${shortage.needed} slots, and the server has ${shortage.available}.`,
    uneven.length > 0 &&
      `Only some workers have ${uneven.map(({ name }) => name).join(", ")}. A bot that needs one can lose on the others.`,
    headline.state === "open" &&
      differing.length > 0 &&
      `These settings differ from the ladder's: ${differing.join(", ")}.`,
    details.has_replaced_deals &&
      "It has new deals, since the original's are sealed, or were shown before one of its versions came.",
    headline.sealed &&
      "Until the last deadline, only staff see more of its matches than the results.",
  ];
}

/** @param {Steering} steering */
function withoutBot(steering) {
  const { without_bot: lacking, headline } = steering.details;
  if (!headline.hosted || (lacking.length === 0 && headline.state !== "open")) return null;
  if (lacking.length === 0) return section("No working bot", h("p", "muted", "Nobody lacks one."));
  // A long list is narrowed by what is typed for the entrants, or else in a field of its own.
  const { field, shown, note } = searched(lacking, ([name]) => name);
  const rows = shown.map(([name, lack]) => [
    playerLink(name),
    h("a", { class: "figure", href: `#/bot/${headline.game}?player=${name}` }, LACKS[lack]),
    button("Extend", () => steering.askToExtend(name), { ...small, name: `Extend ${name}` }),
  ]);
  return section(
    `No working bot: ${lacking.length}`,
    headline.entrants === 0 && field,
    table(
      ["Player", "Why", "Extension"],
      rows,
      "lacking wrapped",
      shown.map(([name]) => name),
    ),
    note,
  );
}

/** @param {Steering} steering */
function extensions(steering) {
  const states = {
    open: "may hand in",
    passed: "is being taken",
    missed: "ran out while the server took no hand-ins; extend it again",
  };
  const rows = steering.details.extensions.map(({ name, until_ms: until, state }) => [
    playerLink(name),
    zonedTime(until),
    states[state],
    button("Change", () => steering.askToExtend(name), {
      ...small,
      name: `Change the extension of ${name}`,
    }),
  ]);
  return (
    rows.length > 0 &&
    section(
      "Extensions",
      table(["Player", "Until", "State", "Extension"], rows, "extensions wrapped"),
    )
  );
}

/** @param {Steering} steering */
function disputes(steering) {
  const rows = steering.details.set_aside.map(({ id, players, last_acts: acts }) => {
    /** @param {string} label @param {string[]} losers */
    const decide = (label, losers) =>
      steering.button(label, { Decide: { id, losers } }, `Match ${id} is decided.`, small);
    const entrants = players.filter((name) => !name.startsWith("house-"));
    const decisions = [
      ...entrants.map((name) => decide(`${name} loses`, [name])),
      decide("Draw", []),
    ];
    return [
      h("a", { class: "figure", href: `#/match/${id}` }, `#${id}`),
      acts.map(([name, act]) => `${name} ${act}`).join(", "),
      h(
        "span",
        "badges",
        isOrganiser() && decisions,
        button("Play again", () => act(() => steering.void(id)), small),
      ),
    ];
  });
  const all = () => steering.reopen("VoidSetAside", () => "They are to be played again.");
  return (
    rows.length > 0 &&
    section(
      "Set aside",
      table(["Match", "The referee failed after", "Decision"], rows, "disputes wrapped"),
      rows.length > 1 &&
        h(
          "div",
          {},
          button("Play all again", () => act(all)),
        ),
    )
  );
}

/** @param {Steering} steering @param {[string, string][]} attendance */
function entrants(steering, attendance) {
  const { name: tournament, state } = steering.plan;
  /** @param {string} name */
  const withdraw = (name) =>
    steering.confirm(
      `Withdraw ${name}`,
      "It forfeits all that it has yet to play.",
      "Withdraw",
      { Withdraw: name },
      `${name} is withdrawn.`,
    );
  /** @param {string} name */
  const reinstate = (name) =>
    act(() => steering.reopen({ Reinstate: name }, () => `${name} is reinstated.`));
  const { field, shown, note } = searched(attendance, ([name]) => name);
  const rows = shown.map(([name, presence]) => [
    playerLink(name),
    badge(
      presence === "WithoutVersion" ? "absent" : presence.toLowerCase(),
      presence === "WithoutVersion" ? "no version" : presence.toLowerCase(),
    ),
    h("a", { class: "figure", href: matchesLink({ tournament, player: name }) }, "Matches"),
    isOrganiser() &&
      state !== "cancelled" &&
      h(
        "span",
        "badges",
        presence !== "Withdrawn" &&
          button("Withdraw", () => withdraw(name), { ...small, name: `Withdraw ${name}` }),
        (presence === "Withdrawn" || (!steering.plan.hosted && state !== "open")) &&
          button("Reinstate", () => reinstate(name), { ...small, name: `Reinstate ${name}` }),
      ),
  ]);
  const card = table(
    ["Entrant", "Is", "Played", "Entry"],
    rows,
    "entrants",
    shown.map(([name]) => name),
  );
  return attendance.length > 0 && section("Entrants", field, card, note);
}

/** @param {AbortSignal} signal */
export async function drawTournament(signal) {
  /** @type {{details: TournamentDetails, attendance: [string, string][]}} */
  const { details, attendance } = await ask(
    { Tournament: [queryParams().get("name") ?? "", "Status"] },
    signal,
  );
  const { headline } = details;
  const steering = new Steering(details);
  const title = h(
    "h2",
    "badges",
    h("a", { class: "figure", href: `#/tournament/${headline.name}` }, headline.name),
    h(
      "small",
      "muted",
      `${headline.game} · ${headline.format}`,
      headline.entrants > 0 && ` · ${counted(headline.entrants, "entrant")}`,
    ),
    stateBadge(headline),
    headline.private && badge("private"),
  );
  return [
    h(
      "div",
      { class: "card padded stack status", "data-key": "status" },
      title,
      h(
        "div",
        "stack tight",
        facts(details).map((text) => text && h("p", {}, text)),
      ),
      warnings(details).map((text) => text && h("p", "notice", text)),
      h("div", "badges", steering.buttons()),
    ),
    disputes(steering),
    withoutBot(steering),
    extensions(steering),
    await drawMarks(headline, signal),
    entrants(steering, attendance),
  ];
}
