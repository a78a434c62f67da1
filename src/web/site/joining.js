// The link and the commands that bring a player to this server.

import { ownToken, siteSession } from "./account.js";
import { capitalised, h } from "./dom.js";
import {
  PYTHON_ADAPTER,
  commandLine,
  downloadLink,
  isWindows,
  nativeProgram,
  pythonAdapter,
  shellName,
  systemChooser,
} from "./laptop.js";
import { refreshNow } from "./live.js";

const NAME_PATTERN = /^(?!guest-|house-)[a-z\d][\w.-]{0,30}$/i;

/** The name that the visitor has typed, in this visit or an earlier one. */
const typedName = () => localStorage.getItem("name") ?? "";

/** Staff may be preparing a command for someone else. */
const signedInPlayer = () =>
  siteSession.account?.role === "player" ? siteSession.account.name : null;

/** `null` without a valid name. There is no default, because joining registers the name. */
export function chosenName() {
  const name = typedName().trim();
  return signedInPlayer() ?? (NAME_PATTERN.test(name) ? name : null);
}

/**
 * What the adapter's `--join` takes. `null` if the server has no port that an adapter can use.
 * @param {Overview} overview
 * @param {string | null} name
 * @param {string | null} token
 */
export function joinLink({ ports, fingerprint, websocket }, name, token) {
  const port = ports.tls ?? ports.lobby ?? (websocket && "ws");
  const parts = [port, fingerprint, name, token].filter(Boolean);
  return port ? new URL(`./#/join/${parts.join("/")}`, location.href).href : null;
}

/**
 * Fills in the name in the link.
 * @param {string} without what happens if it is left empty
 */
export function nameField(without) {
  if (signedInPlayer()) return null;
  const input = h("input", {
    class: "field",
    value: typedName(),
    maxlength: 31,
    spellcheck: "false",
  });
  input.oninput = ({ target }) => {
    localStorage.setItem("name", /** @type {HTMLInputElement} */ (target).value);
    refreshNow();
  };
  let note = "Joining registers this name, and saves its token.";
  if (!chosenName())
    note = typedName().trim()
      ? "Use letters, digits, _, . and -, and do not begin with guest- or house-."
      : without;
  return h("label", "stack tight", h("b", {}, "Your bot's name"), input, h("small", "muted", note));
}

/**
 * A command that a click or Enter selects and copies. A LAN has no HTTPS, and so no clipboard API.
 * @param {string} text
 */
export function copyableCommand(text) {
  const code = h(
    "code",
    { class: "command", title: "Click to copy", tabindex: 0, role: "button" },
    text,
  );
  /** @param {Event} event */
  function copy({ currentTarget }) {
    getSelection()?.selectAllChildren(/** @type {Node} */ (currentTarget));
    document.execCommand("copy");
  }
  code.onclick = copy;
  code.onkeydown = (event) => {
    if (event.key === "Enter") copy(event);
  };
  return code;
}

/** @param {string} title @param {string} command @param {string} note */
export const titledCommand = (title, command, note) =>
  h(
    "div",
    { class: "stack tight", "data-key": title },
    h("b", {}, title),
    copyableCommand(command),
    h("small", "muted", note),
  );

/** The Python adapter cannot go in by the site. @param {Overview} overview */
export const suitsPython = ({ ports }) => Boolean(ports.tls ?? ports.lobby);

/** @param {Overview} overview @param {import("./laptop.js").Program} adapter */
function gettingTheAdapter(overview, { file }) {
  let note = `Save it beside your bot, and open ${shellName()} there.`;
  if (file === PYTHON_ADAPTER) note += " It needs Python 3.9 or later, and nothing else.";
  if (!file) note = "Install matchline-adapter as Matchline's README says, or ask the organiser.";
  else if (file !== PYTHON_ADAPTER && suitsPython(overview))
    note += ` With Python, ${PYTHON_ADAPTER} does as well.`;
  return h(
    "div",
    { class: "stack tight", "data-key": "adapter" },
    h("div", "spread", h("b", {}, "1. Get the adapter"), systemChooser()),
    file && downloadLink(file),
    h("small", "muted", note),
  );
}

function joiningNote() {
  if (!signedInPlayer())
    return "It saves this server. A page can be forged, so compare the long number with the organiser's fingerprint.";
  return ownToken()
    ? "This link holds your token, so show it to nobody."
    : "If the organiser gave you a link, use that in place of this one, since it holds your token.";
}

/** @typedef {{title: string, words: string[], note: string}} Step `words` go before the bot's. */

/** @param {{name: string, game: string}} tournament @returns {Step} */
export const enteringStep = ({ name, game }) => ({
  title: `Enter ${name}`,
  words: [game, "--tournament", name],
  note: "Leave it running until the tournament is over.",
});

/**
 * From the download to the commands that play.
 * @param {Overview} overview
 * @param {Step[]} steps
 */
export function adapterSteps(overview, ...steps) {
  const link = joinLink(overview, chosenName(), ownToken());
  if (!link)
    return [h("p", "muted", "This server has its lobby turned off, so the adapter cannot join.")];
  const native = nativeProgram(overview, "matchline-adapter");
  const adapter = native.file || !suitsPython(overview) ? native : pythonAdapter();
  const join = adapter.preparation + commandLine(adapter, ["--join", link]);
  return [
    gettingTheAdapter(overview, adapter),
    titledCommand("2. Join, once", join, joiningNote()),
    ...steps.map(({ title, words, note }, index) =>
      titledCommand(
        `${index + 3}. ${title}`,
        commandLine(adapter, [...words, "--", "./your-bot"]),
        note,
      ),
    ),
  ];
}

/** A test match, and then an open tournament or else the queue. @param {Overview} overview @param {GameEntry} game */
function playingSteps({ tournaments }, { name, has_house: hasHouse }) {
  const open = tournaments.find((it) => it.state === "open" && it.game === name && !it.hosted);
  const test = { title: "Try it", words: [name, "--vs", "house-random"], note: "" };
  const queue = {
    title: "Play all comers",
    words: [name, "--forever"],
    note: "It plays in the public queue until you stop it.",
  };
  const steps = [...(hasHouse ? [test] : []), open ? enteringStep(open) : queue];
  steps[0].note += " In place of ./your-bot, write what starts yours, such as python3 bot.py.";
  return steps;
}

/** @param {Overview} overview @param {GameEntry} game */
export function waysToJoin(overview, game) {
  const { name } = game;
  // Windows has neither nc nor socat.
  const ports = isWindows() ? {} : overview.ports;
  const host = location.hostname;
  const login = overview.guests ? "" : "then login with your name and token, ";
  const typed = game.has_house ? `practice ${name}` : `meet ${name} room=ours`;
  const guests = overview.guests
    ? "Without one it plays as a guest, unrated."
    : "This server needs one: guests may not play.";
  const hasBadName = !chosenName() && typedName().trim();
  return h(
    "div",
    "card stack padded",
    joinLink(overview, null, null) && nameField(guests),
    !hasBadName && adapterSteps(overview, ...playingSteps(overview, game)),
    ports.lobby > 0 &&
      game.has_turns &&
      titledCommand(
        "From a terminal",
        `nc ${host} ${ports.lobby}`,
        `Type plain, ${login}and then: ${typed}`,
      ),
    ports[name] > 0 &&
      overview.guests &&
      titledCommand(
        "With nothing but socat",
        `socat TCP:${host}:${ports[name]} EXEC:./your-bot`,
        `One game of ${capitalised(name)}, as a guest.`,
      ),
  );
}
