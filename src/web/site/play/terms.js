// What is unusual about a match that someone else proposes.

import { get } from "../api.js";
import { isClockSetting, settingLabel, settingsText } from "../game-settings.js";

/** By game. `null` while they are being fetched. @type {Map<string, Record<string, string> | null>} */
const defaults = new Map();

/**
 * A person has ten minutes a move whatever the clock, so that is left out.
 * @param {string} game
 * @param {Record<string, string>} terms the settings of a `@room` or a `@challenged`
 * @param {() => void} redraw is called once the game's usual settings are known
 */
export function termsText(game, { preset, ...settings }, redraw) {
  if (!defaults.has(game)) {
    defaults.set(game, null);
    /** @param {Record<string, string> | null} usual */
    const learn = (usual) => {
      defaults.set(game, usual ?? {});
      redraw();
    };
    /** @type {Promise<GameDetails>} */
    const details = get(`games/${game}`, new AbortController().signal);
    details.then((it) => learn(it.default_settings)).catch(() => learn(null));
  }
  const usual = defaults.get(game);
  if (!usual) return "";
  const changed = Object.entries(settings).filter(
    ([key, value]) => !isClockSetting(key) && usual[key] !== value,
  );
  const secrets = preset?.split(",").map((key) => `${settingLabel(game, key)}: chosen in secret`);
  const parts = [settingsText(game, changed), ...(secrets ?? [])].filter(Boolean);
  return parts.join(" · ") || "The usual settings";
}
