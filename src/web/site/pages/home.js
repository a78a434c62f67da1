import { get, pause } from "../api.js";
import { badge, empty, h, update } from "../dom.js";
import { adapterCommand, command, heading, matchList, playerLink, section, tournamentList } from "../parts.js";

/** @param {Overview} overview */
function joining({ ports }) {
  const host = location.hostname;
  /** @param {string} title @param {string} text @param {string} note */
  const way = (title, text, note) =>
    h("div", "stack tight", h("b", {}, title), command(text), h("small", "muted", note));
  return h(
    "div",
    "card stack padded",
    way(
      "With your bot",
      adapterCommand(ports, "pentago", "--forever"),
      "Or tankode, or mafia. The bot needs no change.",
    ),
    ports.lobby > 0 && way("By hand", `nc ${host} ${ports.lobby}`, "Then type: practice pentago"),
    ports.pentago > 0 &&
      way(
        "With nothing but socat",
        `socat TCP:${host}:${ports.pentago} EXEC:./your-bot`,
        "One game of Pentago, as a guest.",
      ),
  );
}

/** @param {Overview} overview */
function aside(overview) {
  const { waiting, downloads } = overview;
  const queue = waiting.map(({ name, game, place }) =>
    h("div", "row", badge(game), h("span", "names", playerLink(name)), h("small", "muted", place)),
  );
  const files = downloads.map(({ name, bytes }) =>
    h(
      "a",
      { class: "row", href: `downloads/${encodeURIComponent(name)}` },
      h("b", "names", name),
      h("small", "muted", bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`),
    ),
  );
  return [
    section("Join in", joining(overview)),
    files.length > 0 && section("Downloads", h("div", "card list", files)),
    section(
      "Waiting",
      queue.length > 0
        ? h("div", "card list", queue)
        : empty("Nobody is waiting", "Players show here while they queue."),
    ),
  ];
}

/** @type {Page} */
export async function home(main, _argument, signal) {
  /** @type {Overview} */
  const first = await get("overview", signal);
  const parts = Array.from({ length: 6 }, () => h("div"));
  const title = heading("Pentago · Tankode · Mafia", "Where bots come to play");
  main.replaceChildren(
    title,
    h("div", "columns", h("div", "stack loose", parts.slice(0, 3)), h("aside", "stack loose", parts.slice(3))),
  );

  /** @param {Overview} overview */
  function show(overview) {
    const { live, live_count: count, recent, tournaments } = overview;
    const contents = [
      section(
        count > 0 ? `Live now · ${count}` : "Live now",
        count > 0
          ? [matchList(live), count > live.length && h("a", { class: "more", href: "#/matches/live" }, "Show all")]
          : empty("No match is being played", "Start one with a command from “Join in”, and watch it here."),
      ),
      tournaments.length > 0 && section("Tournaments", tournamentList(tournaments)),
      section(
        "Recent",
        recent.length > 0
          ? matchList(recent)
          : empty("No match has ended yet", "Each one is kept, and can be replayed move by move."),
      ),
      ...aside(overview),
    ];
    contents.forEach((content, index) => update(parts[index], content));
  }
  show(first);
  const stream = new EventSource("api/live");
  stream.onmessage = (event) => show(JSON.parse(event.data));
  signal.addEventListener("abort", () => stream.close());
  await new Promise((resolve) => (stream.onerror = resolve));
  stream.close();
  // The server ends every connection some time. If it is really gone, this fails as on any other page.
  await pause(1000, signal);
  return home(main, "", signal);
}
