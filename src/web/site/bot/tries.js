// One unrated match of the author's bot, against a baseline or another bot.

import { send } from "../api.js";
import { h } from "../dom.js";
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
  const { opponents, is_trying: isTrying } = bot;
  const options = opponents.map(({ name, baseline }) => ({
    value: name,
    text: baseline ? `${name} (baseline)` : name,
  }));
  if (game.has_house)
    options.push(...["house", "house-random"].map((value) => ({ value, text: value })));
  if (options.length === 0) return null;
  const chosen = () =>
    (options.find(({ value }) => value === queryParams().get("vs")) ?? options[0]).value;
  async function play() {
    const opponent = chosen();
    await send(`bots/${game.name}/try?opponent=${opponent}`);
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
        dropdown("Opponent", options, chosen(), (vs) => setQueryParams({ vs })),
        button("Play a match", () => act(play), { kind: "primary", isOn: !isTrying }),
      ),
      h("small", "muted", note),
      latestTry(bot),
    ),
  );
}
