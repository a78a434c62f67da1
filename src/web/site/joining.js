// The commands that bring a player to this server.

import { capitalised, h } from "./dom.js";
import { refreshNow } from "./live.js";

/** What the organiser's `downloads` folder calls the adapter. */
const ADAPTER = "matchline-adapter";
const NAME_PATTERN = /^(?!guest-|house-)[a-z\d][\w.-]{0,30}$/i;

/** The name that the visitor has typed, in this visit or an earlier one. */
const typedName = () => localStorage.getItem("name") ?? "";

/**
 * The typed name, or `null` if it is not valid. There is no default, because running a command
 * registers its name.
 */
export function chosenName() {
  const name = typedName().trim();
  return NAME_PATTERN.test(name) ? name : null;
}

/**
 * `null` if the server has no port that the adapter can use.
 * @param {Overview} overview
 * @param {string} game
 * @param {string} venueFlags the flags that say where to play
 */
export function adapterCommand(
  { ports, fingerprint, downloads, websocket, https },
  game,
  venueFlags,
) {
  const port = ports.tls ?? ports.lobby;
  if (!port && !websocket) return null;
  const name = chosenName();
  const isOffered = downloads.some((file) => file.name === ADAPTER);
  const webSocketAddress = new URL("ws", location.href).href.replace("http", "ws");
  const server = port ? `${location.hostname}:${port}` : webSocketAddress;
  const usesTls = port ? ports.tls : https;
  const words = [
    isOffered ? `chmod +x ${ADAPTER} && ./${ADAPTER}` : ADAPTER,
    game,
    `--server ${server}`,
    usesTls && `--tls --fingerprint ${fingerprint}`,
    name && `--name ${name}`,
    venueFlags,
    "-- ./your-bot",
  ];
  return words.filter(Boolean).join(" ");
}

/**
 * Fills in the `--name` of the commands on the page.
 * @param {string} without what happens if it is left empty
 */
export function nameField(without) {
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
  let note = "The first run registers this name, and saves its token.";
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

/** @param {Overview} overview @param {GameEntry} game */
export function waysToJoin(overview, { name, has_house: hasHouse }) {
  const { ports } = overview;
  const host = location.hostname;
  /** @param {string} title @param {string} text @param {string} note */
  const way = (title, text, note) =>
    h(
      "div",
      { class: "stack tight", "data-key": title },
      h("b", {}, title),
      copyableCommand(text),
      h("small", "muted", note),
    );
  const adapter = adapterCommand(overview, name, "--forever");
  const advice = adapter?.includes("--fingerprint")
    ? "The bot needs no change. A page can be forged, so compare the fingerprint with the organiser's."
    : "The bot needs no change.";
  const typed = hasHouse ? `practice ${name}` : `manual on, and then: play ${name}`;
  const guests = overview.guests
    ? "Without one it plays as a guest, unrated."
    : "This server needs one: guests may not play.";
  return h(
    "div",
    "card stack padded",
    adapter
      ? [nameField(guests), way("With your bot", adapter, advice)]
      : h("p", "muted", "This server has its lobby turned off, so the adapter cannot join."),
    ports.lobby > 0 && way("By hand", `nc ${host} ${ports.lobby}`, `Then type: ${typed}`),
    ports[name] > 0 &&
      overview.guests &&
      way(
        "With nothing but socat",
        `socat TCP:${host}:${ports[name]} EXEC:./your-bot`,
        `One game of ${capitalised(name)}, as a guest.`,
      ),
  );
}
