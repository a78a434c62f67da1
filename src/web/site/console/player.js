// What staff can do to one account.

import { isOrganiser, siteSession } from "../account.js";
import { getOnce, send } from "../api.js";
import { h } from "../dom.js";
import { formDialog, input, labelled, select, showDialog } from "../forms.js";
import { copyableCommand, joinLink } from "../joining.js";
import { act } from "../outcome.js";
import { button } from "../widgets.js";
import { order } from "./orders.js";

const ROLES = ["player", "assistant", "organiser"];
const ROLES_NOTE =
  "An assistant reads everything, gives extensions, replaces players' tokens and voids matches. An organiser does all.";

/** @param {string} name */
async function showLink(name) {
  const link = await order({ Player: [name, "Link"] });
  showDialog(
    `A link for ${name}`,
    copyableCommand(link),
    h("p", "muted", "It works once, for half an hour."),
  );
}

/** @param {string} name */
async function showNewToken(name) {
  // Nothing that can fail may come between a token and its showing.
  const overview = await getOnce("overview");
  /** @type {string} */
  const token = await order({ Player: [name, "Token"] });
  // A new token ends the account's sessions, and so this one too.
  if (name === siteSession.account?.name) await send("session", JSON.stringify({ secret: token }));
  const link = joinLink(overview, name, token);
  showDialog(
    `The token of ${name}`,
    copyableCommand(token),
    h(
      "p",
      "muted",
      "This link holds it. It signs a browser in, and works with the adapter's --join:",
    ),
    copyableCommand(link ?? new URL(`#/signin/${token}`, location.href).href),
    h("p", "muted", "Both are shown only now."),
  );
}

/** @param {string} name */
function askForNewToken(name) {
  const warning = `Every earlier token and link of ${name} stops working, and its browsers and adapters are sent away.`;
  formDialog(`A new token for ${name}`, [h("p", {}, warning)], "Replace the token", () =>
    showNewToken(name),
  );
}

/** @param {ListedPlayer} player */
function askForRole({ name, role: present }) {
  const field = labelled("Role", select("role", ROLES, present), ROLES_NOTE);
  formDialog(`The role of ${name}`, [field], "Set the role", async ({ role }) => {
    await order({ Player: [name, { Role: role }] });
    return `${name} now has the role ${role}.`;
  });
}

/** @param {string} name */
function askToErase(name) {
  const warning =
    "This deletes the details, files, logs and replays of all who play under this name, and cannot be undone. The results stand under a neutral name.";
  const field = labelled("Type the name to confirm", input("name", { required: "" }));
  formDialog(`Erase ${name}`, [h("p", {}, warning), field], "Erase", async (typed) => {
    if (typed.name.toLowerCase() !== name.toLowerCase()) throw new Error(`that is not ${name}`);
    /** @type {{neutral_names: string[], earlier_databases: string[]}} */
    const { neutral_names: neutral, earlier_databases: earlier } = await order({
      ErasePlayers: [name],
    });
    const rest =
      earlier.length > 0 ? ` Also delete these from the data folder: ${earlier.join(", ")}.` : "";
    return `Erased. The results stand under ${neutral[0]}.${rest}`;
  });
}

/** @param {ListedPlayer} player */
export function managePlayer(player) {
  const { name, banned, role } = player;
  /** @param {string} word @param {string} outcome */
  const give = (word, outcome) => () =>
    act(() => order({ Player: [name, word] }).then(() => outcome));
  /** @param {string} label @param {() => void} then */
  const choice = (label, then) =>
    button(label, () => {
      dialog.close();
      then();
    });
  const forAssistants = [choice("New token", () => askForNewToken(name))];
  const isSelf = name === siteSession.account?.name;
  const forOrganisers = [
    choice("Sign-in link", () => act(() => showLink(name))),
    choice("Role", () => askForRole(player)),
    choice("Disconnect", give("Kick", `${name} is disconnected.`)),
    banned && choice("Lift the ban", give("Unban", `${name} may sign in again.`)),
    !banned && !isSelf && choice("Ban", give("Ban", `${name} is banned.`)),
    role === "player" && choice("Erase", () => askToErase(name)),
  ];
  const choices = isOrganiser()
    ? [...forAssistants, ...forOrganisers]
    : role === "player" && !player.baseline && forAssistants;
  const dialog = showDialog(
    name,
    choices ? h("div", "badges", choices) : "Only an organiser can change this account.",
  );
}

export function addAccount() {
  const fields = [
    labelled("Name", input("name", { required: "", maxlength: 31 })),
    labelled("Role", select("role", ROLES, "assistant"), ROLES_NOTE),
  ];
  formDialog("Add an account", fields, "Add", async ({ name, role }) => {
    /** @type {{players: ListedPlayer[]}} */
    const { players } = await getOnce("console/players");
    if (players.some((player) => player.name.toLowerCase() === name.toLowerCase()))
      throw new Error(`${name} is registered already; choose another name, or manage that account`);
    if (role !== "player") await order({ Player: [name, { Role: role }] });
    await showNewToken(name);
    return `${name} is registered.`;
  });
}
