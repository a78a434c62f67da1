// One unrated match of the author's bot, against a baseline or another bot.

import { send } from "../api.js";
import { h } from "../dom.js";
import { nameChooser } from "../name-chooser.js";
import { act } from "../outcome.js";
import { dropdown, section } from "../parts.js";
import { queryParams, setQueryParams } from "../query-params.js";
import { button } from "../widgets.js";
import { matchCells } from "./matches.js";

/**
 * Apart from the other matches, among which the ladder's would soon push it out of view.
 * @param {Bot} bot
 */
function latestTry({ name, latest_try: latest }) {
  if (!latest) return null;
  const [link, version, opponents, result, log] = matchCells(latest, name);
  const who = h("span", {}, `Version ${version} against ${opponents}`);
  return h("p", "badges latest-try", link, who, result, log);
}

/** @param {Bot} bot @param {GameDetails} game */
export function tryCard(bot, game) {
  const { opponents, lists_all_opponents: isWholeList, is_trying: isTrying } = bot;
  const options = opponents.map(({ name, baseline }) => ({
    value: name,
    text: baseline ? `${name} (baseline)` : name,
  }));
  if (game.has_house)
    options.push(...["house", "house-random"].map((value) => ({ value, text: value })));
  if (options.length === 0 && isWholeList) return null;
  const typed = () => (!isWholeList && queryParams().get("other")) || "";
  const listed = () =>
    (options.find(({ value }) => value === queryParams().get("vs")) ?? options[0])?.value;
  const chosen = () => typed() || listed();
  async function play() {
    const opponent = chosen();
    if (!opponent) throw new Error("type the name of a player whose bot to meet");
    await send(`bots/${game.name}/try?${new URLSearchParams({ opponent })}`);
    return `The match against ${opponent} begins when there are slots for it.`;
  }
  const note = isTrying
    ? "Your try is under way. Its result will show below."
    : "One unrated match, with the current version.";
  return section(
    "Try it",
    h(
      "div",
      "card padded stack",
      h(
        "div",
        "badges",
        options.length > 0 &&
          dropdown("Opponent", options, listed(), (vs) => setQueryParams({ vs, other: "" })),
        !isWholeList &&
          nameChooser("Another player", typed(), (other) => setQueryParams({ other })),
        button("Play a match", () => act(play), { kind: "primary", isOn: !isTrying }),
      ),
      h("small", "muted", note),
      latestTry(bot),
    ),
  );
}
