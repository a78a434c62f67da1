// Every hosted bot, and the baselines.

import { isOrganiser, siteSession } from "../account.js";
import { getGames, getOnce } from "../api.js";
import { handInForm } from "../bot/hand-in.js";
import { statusBadges } from "../bot/versions.js";
import { displayName } from "../display-names.js";
import { badge, emptyState, h } from "../dom.js";
import { input, labelled, select, showDialog } from "../forms.js";
import { act } from "../outcome.js";
import { likelyGame } from "../pages/bot.js";
import { section, table } from "../parts.js";
import { shortTime } from "../times.js";
import { counted } from "../tournament/formatting.js";
import { button } from "../widgets.js";
import { getLongList } from "./long-list.js";
import { order } from "./orders.js";
import { searched } from "./search.js";

/** @param {AbortSignal} signal */
async function addBaseline(signal) {
  const games = (await getGames(signal)).filter(({ served }) => served);
  const game = select(
    "game",
    games.map(({ name }) => name),
    await likelyGame(games, signal),
  );
  const name = input("name", { maxlength: 31 });
  const slot = h("div");
  function whose() {
    const player = name.value.trim();
    if (!player) throw new Error("give the baseline a name, such as easy");
    return new URLSearchParams({ player, baseline: "true" });
  }
  async function showForm() {
    /** @type {[GameDetails, Hosting]} */
    const [details, hosting] = await Promise.all([
      getOnce(`games/${game.value}`),
      getOnce("hosting"),
    ]);
    slot.replaceChildren(handInForm(details, hosting, whose, () => dialog.close()));
  }
  game.onchange = () => act(showForm);
  await showForm();
  const note =
    "One that plays at random must take its seed from MATCHLINE_SEED, or each student meets another opponent.";
  const dialog = showDialog(
    "Add a baseline",
    h("div", "fields", labelled("Name", name), labelled("Game", game)),
    slot,
    h("small", "muted", note),
  );
}

/** @param {BotRow} bot */
function botRow({ latest, in_play: inPlay }) {
  const { game, name, disabled } = latest;
  async function toggle() {
    await order({ SetHostedBot: { game, name, is_disabled: !disabled } });
    return disabled
      ? `${name}'s bot is enabled.`
      : `${name}'s bot is disabled, but for tournaments that have started.`;
  }
  const verb = disabled ? "Enable" : "Disable";
  return [
    h(
      "span",
      "badges",
      h("a", { class: "figure", href: `#/bot/${game}?player=${name}` }, name),
      displayName(name),
      latest.baseline && badge("open", "baseline"),
    ),
    game,
    inPlay ?? "none",
    h("span", "badges", latest.version, statusBadges(latest)),
    shortTime(latest.submitted),
    isOrganiser() && button(verb, () => act(toggle), { kind: "small", name: `${verb} ${name}` }),
  ];
}

/** @param {AbortSignal} signal */
export async function drawBots(signal) {
  if (!siteSession.hosts_bots)
    return [
      emptyState(
        "This server runs no bots",
        "Start it with --slots, so that bots can be handed in.",
      ),
    ];
  /** @type {BotRow[]} */
  const bots = await getLongList("bots", signal);
  bots.sort((one, other) => Number(other.latest.baseline) - Number(one.latest.baseline));
  const { field, shown, note } = searched(
    bots,
    ({ latest }) => `${latest.name} ${latest.display_name ?? ""} ${latest.game} ${latest.status}`,
  );
  const header = ["Player", "Game", "Current version", "Latest version", "Handed in", "Bot"];
  return [
    isOrganiser() &&
      h(
        "div",
        "badges",
        button("Add a baseline", () => act(() => addBaseline(signal)), { kind: "primary" }),
      ),
    bots.length === 0
      ? emptyState(
          "Nothing is handed in yet",
          "Baselines are your own bots, which students earn their marks against.",
        )
      : section(
          counted(bots.length, "bot"),
          field,
          table(
            header,
            shown.map(botRow),
            "bots",
            shown.map(({ latest }) => `${latest.name} ${latest.game}`),
          ),
          note,
        ),
  ];
}
