// The class list, and everyone else who is registered.

import { isOrganiser } from "../account.js";
import { badge, emptyState, h } from "../dom.js";
import { act } from "../outcome.js";
import { section, table } from "../parts.js";
import { counted } from "../tournament/formatting.js";
import { button } from "../widgets.js";
import { importClass } from "./class-import.js";
import { getLongList } from "./long-list.js";
import { ask, order } from "./orders.js";
import { addAccount, managePlayer } from "./player.js";
import { searched } from "./search.js";

/** @param {ListedPlayer} player */
function playerRow(player) {
  const { name, role, banned, people } = player;
  /** @param {keyof ListedPerson} field */
  const each = (field) =>
    h(
      "span",
      "stack tight",
      people.map((person) => h("span", {}, person[field])),
    );
  return [
    h(
      "span",
      "badges",
      h("a", { class: "figure", href: `#/player/${name}` }, name),
      role !== "player" && badge(role),
      player.baseline && badge("open", "baseline"),
      banned && badge("banned"),
    ),
    people.length > 0 ? each("display_name") : player.display_name,
    each("id"),
    each("email"),
    button("Manage", () => managePlayer(player), { kind: "small", name: `Manage ${name}` }),
  ];
}

/** @param {Suspension[]} suspensions */
function suspensionList(suspensions) {
  /** @param {string} name */
  async function release(name) {
    await order({ Player: [name, "Release"] });
    return `${name} may play rated matches again.`;
  }
  const rows = suspensions.map(({ name, acts }) => [
    name,
    h(
      "span",
      "stack tight",
      acts.map(({ match_id: id, act }) => h("a", { href: `#/match/${id}` }, `#${id}: ${act}`)),
    ),
    isOrganiser() && button("Release", () => act(() => release(name)), { kind: "small" }),
  ]);
  const header = ["Player", "Before the referee failed", "Suspension"];
  return rows.length > 0 && section("Suspended from rated play", table(header, rows, "wrapped"));
}

/** @param {AbortSignal} signal */
export async function drawClass(signal) {
  /** @type {[ListedPlayer[], Suspension[]]} */
  const [players, suspensions] = await Promise.all([
    getLongList("players", signal),
    ask("ListSuspensions", signal),
  ]);
  const playerCount = players.filter(({ role, baseline }) => role === "player" && !baseline).length;
  const staffCount = players.filter(({ role }) => role !== "player").length;
  const { field, shown, note } = searched(players, ({ name, display_name: displayName, people }) =>
    [name, displayName, ...people.flatMap(Object.values)].join(" "),
  );
  const firstSteps =
    "Import your course system's export here. Then add baselines under Bots, and create the final under Tournaments.";
  return [
    isOrganiser() &&
      h(
        "div",
        "badges",
        button("Import a class list", importClass, { kind: "primary" }),
        button("Add an account", addAccount),
      ),
    playerCount === 0 && emptyState("No players yet", firstSteps),
    suspensionList(suspensions),
    section(
      `${counted(playerCount, "player")}, and ${staffCount} of staff`,
      field,
      table(
        ["Name", "Person", "Id", "Address", "Account"],
        shown.map(playerRow),
        "players",
        shown.map(({ name }) => name),
      ),
      note,
    ),
  ];
}
