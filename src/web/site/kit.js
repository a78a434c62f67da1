// A game's kit, with which an entrant works on her own laptop.

import { h } from "./dom.js";
import { suitsPython, titledCommand } from "./joining.js";
import { commandLine, downloadLink, nativeProgram, pythonAdapter, shellName } from "./laptop.js";

/** @param {Overview} overview @param {Kit} kit */
function localPlay(overview, { check, play }) {
  if (!check || !play)
    return [h("p", "muted", "The referee is not given out, so this game is played on the server.")];
  const matchline = nativeProgram(overview, "matchline");
  const note = matchline.file
    ? "Save it in the kit's folder. It checks and plays with no server."
    : "The next two need the program matchline. Install it as Matchline's README says, or ask the organiser to offer it here.";
  return [
    h(
      "div",
      "stack tight",
      matchline.file && downloadLink(matchline.file),
      h("small", "muted", note),
    ),
    titledCommand(
      "Check",
      matchline.preparation + commandLine(matchline, check),
      "It names what your bot gets wrong.",
    ),
    titledCommand("Play", commandLine(matchline, play), "Add --games 100 for a series."),
  ];
}

/**
 * @param {Overview} overview
 * @param {GameDetails} game
 * @param {Kit} kit
 * @param {boolean} hostsBots
 */
export function kitCard(overview, game, kit, hostsBots) {
  const contents = [
    game.has_download && "the game's folder",
    game.starter && "the starter bot in my-bot",
    "the Python adapter",
  ];
  const adapter = suitsPython(overview)
    ? pythonAdapter()
    : nativeProgram(overview, "matchline-adapter");
  return h(
    "div",
    "card stack padded kit",
    h(
      "div",
      "stack tight",
      h("a", { class: "more", href: `api/games/${game.name}/kit` }, "Download the kit"),
      h(
        "small",
        "muted",
        `It has ${new Intl.ListFormat("en").format(contents.filter((part) => !!part).map(String))}. Unzip it, and open ${shellName()} in ${game.name}-kit.`,
      ),
    ),
    localPlay(overview, kit),
    hostsBots &&
      titledCommand(
        "Hand in",
        commandLine(adapter, kit.hand_in),
        "First join, as “Join in” shows.",
      ),
  );
}
