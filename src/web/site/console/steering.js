// The orders about one tournament, and the dialogs that ask for their parts.

import { isOrganiser } from "../account.js";
import { h } from "../dom.js";
import { checkbox, formDialog, input, labelled, wordsOf } from "../forms.js";
import { act } from "../outcome.js";
import { table } from "../parts.js";
import { OWN_ZONE, readTime, zonedTime } from "../times.js";
import { counted, pointsText } from "../tournament/formatting.js";
import { button } from "../widgets.js";
import { order } from "./orders.js";
import { planDialog } from "./plan-form.js";
import { consoleLink } from "./tournaments.js";

/** @param {[string, number][]} scores */
export const scoresText = (scores) =>
  scores.map(([name, score]) => `${name} ${pointsText(score)}`).join(", ");

export class Steering {
  /** @param {TournamentDetails} details */
  constructor(details) {
    this.details = details;
    this.plan = details.headline;
  }

  /** @param {unknown} given @returns {Promise<any>} */
  give(given) {
    return order({ Tournament: [this.plan.name, given] });
  }

  /** @param {string} label @param {unknown} given @param {string} outcome */
  button(label, given, outcome, options = {}) {
    return button(label, () => act(() => this.give(given).then(() => outcome)), options);
  }

  /**
   * Asks first, if the order would strike out results.
   * @param {unknown} reopening
   * @param {(effect: any) => string} describe
   */
  async reopen(reopening, describe) {
    /** @type {{id: number | null, round: number, scores: [string, number][]}[]} */
    const struck = await this.give({ Preview: reopening });
    const carryOut = async () => {
      const { effect, headline } = await this.give({
        Reopen: { reopening, previewed: struck.map(({ id }) => id) },
      });
      const rest =
        headline.state === "paused"
          ? " The tournament is paused until an organiser resumes it."
          : "";
      return describe(effect) + rest;
    };
    if (struck.length === 0) return carryOut();
    const rows = struck.map(({ id, round, scores }) => [
      id ?? "walkover",
      round,
      scoresText(scores) || "set aside",
    ]);
    const content = [
      h("p", {}, "This cannot be undone."),
      table(["Match", "Round", "Result"], rows, "wrapped"),
    ];
    formDialog("These results would be struck out", content, "Strike them out", carryOut);
  }

  /** @param {number} id */
  void(id) {
    return this.reopen(
      { Void: id },
      ({ Voided: ids }) =>
        `Void, and to be played again: ${ids.map((/** @type {number} */ id) => `#${id}`).join(", ")}.`,
    );
  }

  askToVoid() {
    const field = labelled(
      "Match number",
      input("match", { type: "number", min: 1, required: "" }),
      "It is played again, on the same deal if the bots are hosted.",
    );
    formDialog("Void a match", [field], "Void", ({ match }) => this.void(Number(match)));
  }

  askToExtend(player = "") {
    const fields = [
      labelled("Player", input("name", { required: "", value: player })),
      labelled(
        "Until",
        input("until", { type: "datetime-local" }),
        `In ${OWN_ZONE}. Leave it empty to take the latest version now.`,
      ),
    ];
    formDialog("Give an extension", fields, "Extend", ({ name, until }) => {
      const untilMs = until ? readTime(until) : Date.now();
      return this.reopen({ Extend: { name, until_ms: untilMs } }, ({ Extended: extended }) => {
        if (!extended) return `${name} has no extension, and the same deadline as the others.`;
        const deals = extended.gets_fresh_deals
          ? " A version that came after the deals were shown gets fresh ones."
          : "";
        return `${name} plays with the latest ready version as of ${zonedTime(untilMs)}.${deals}`;
      });
    });
  }

  askToEnter() {
    const note = "Leave it empty for everyone but staff, baselines and the banned.";
    formDialog(
      "Enter players",
      [labelled("Names", input("names"), note)],
      "Enter",
      async ({ names }) => {
        const { effect } = await this.give(names ? { Enter: wordsOf(names) } : "EnterEveryone");
        return `Newly entered: ${counted(effect.Entered.length, "player")}.`;
      },
    );
  }

  askToEdit() {
    planDialog(
      { title: `Edit ${this.plan.name}`, verb: "Save", plan: this.plan },
      [],
      async (_, changes) => {
        await this.give({ Edit: changes });
        return "The changes are saved.";
      },
    );
  }

  askToClone() {
    const fields = [
      labelled("New name", input("name", { required: "", maxlength: 31 })),
      checkbox("entrants", "With its entrants", true),
    ];
    const about = {
      title: `Clone ${this.plan.name}`,
      verb: "Clone",
      plan: { ...this.plan, start_at_ms: null },
    };
    planDialog(about, fields, async ({ name, entrants }, changes) => {
      /** @type {{left_out: string[]}} */
      const { left_out: leftOut } = await this.give({
        Clone: { name, with_entrants: Boolean(entrants), changes },
      });
      location.hash = consoleLink(name);
      return `${name} is created.${leftOut.length > 0 ? ` Left out, as their extensions are open: ${leftOut.join(", ")}.` : ""}`;
    });
  }

  /** @param {string} title @param {string} warning @param {string} verb @param {unknown} given @param {string} outcome */
  confirm(title, warning, verb, given, outcome) {
    formDialog(title, [h("p", {}, warning)], verb, () => this.give(given).then(() => outcome));
  }

  async start() {
    const { effect } = await this.give("Start");
    return effect === "StartDeferred"
      ? "It will start once its deadline has passed, and the last hand-ins are built."
      : "It is running.";
  }

  askToStart() {
    const { name, deadline_ms: deadline } = this.plan;
    const isAhead = deadline !== null && deadline > Date.now();
    const lacking = this.details.without_bot.length;
    const warnings = isAhead
      ? [`It will start by itself at its deadline, ${zonedTime(deadline)}.`]
      : [
          "It starts now, which cannot be undone.",
          deadline !== null && `Only what was handed in by ${zonedTime(deadline)} plays.`,
          lacking > 0 && `${counted(lacking, "player has", "players have")} no working bot.`,
        ];
    const content = warnings.map((text) => text && h("p", {}, text));
    formDialog(`Start ${name}`, content, "Start", () => this.start());
  }

  organisersButtons() {
    const { name, state, format, held_round: held, expected_start_ms: start } = this.plan;
    const isOver = state === "finished" || state === "cancelled";
    const primary = { kind: "primary" };
    const publishing = "Anyone who can see the site will see every entrant's points and matches.";
    return [
      state === "open" && start === null && button("Start", () => this.askToStart(), primary),
      state === "paused" && button("Resume", () => act(() => this.start()), primary),
      held !== undefined &&
        this.button(`Play round ${held}`, "Next", `Round ${held} is released.`, primary),
      state === "running" && this.button("Pause", "Pause", "It is paused. Running matches finish."),
      state === "open" && button("Edit", () => this.askToEdit()),
      !isOver && button("Enter players", () => this.askToEnter()),
      button("Clone", () => this.askToClone()),
      this.details.has_older_rules &&
        this.button(
          "Take the game's present rules",
          "UpdateRules",
          "Its remaining matches use the present rules.",
        ),
      this.plan.private &&
        button("Publish", () =>
          this.confirm(
            `Publish ${name}`,
            publishing,
            "Publish",
            { Publish: true },
            "It is public.",
          ),
        ),
      format === "gauntlet" &&
        !this.plan.private &&
        this.button("Make private", { Publish: false }, "Each entrant sees only its own results."),
      !isOver &&
        button("Cancel it", () =>
          this.confirm(
            `Cancel ${name}`,
            "It ends for good. What was played stays on record.",
            "Cancel it",
            "Cancel",
            "It is cancelled.",
          ),
        ),
    ];
  }

  buttons() {
    const { state, hosted } = this.plan;
    return [
      ...(isOrganiser() ? this.organisersButtons() : []),
      hosted && state !== "cancelled" && button("Give an extension", () => this.askToExtend()),
      state !== "open" && state !== "cancelled" && button("Void a match", () => this.askToVoid()),
    ];
  }
}
