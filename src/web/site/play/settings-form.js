// The fields in which a visitor changes the settings of the match that she asks for.

import { h } from "../dom.js";
import { labelled } from "../forms.js";
import { settingGuides } from "../game-settings.js";
import { controlsFor } from "./controls.js";

/**
 * As the lobby reads them. A value is one word, so the spaces in a list are dropped.
 * @param {Record<string, string>} settings
 */
export function settingWords(settings = {}) {
  const given = Object.entries(settings).filter(([, value]) => value);
  return given.map(([key, value]) => `${key}=${value.replaceAll(/\s/g, "")}`).join(" ");
}

export class SettingsForm {
  /** @param {GameDetails} game */
  constructor(game) {
    this.game = game;
    /** @type {Record<string, string>} */
    this.chosen = { ...controlsFor(game.name).settings };
  }

  get words() {
    return settingWords(this.chosen);
  }

  /** @param {import("../game-settings.js").SettingGuide} setting */
  #field({ key, label, help, choices }) {
    const usual = this.game.default_settings?.[key] ?? "";
    const value = this.chosen[key] ?? "";
    /** @param {string} choice @param {string} text */
    const option = (choice, text = choice) =>
      h("option", { value: choice, ...(choice === value && { selected: "" }) }, text);
    const control = choices
      ? h(
          "select",
          { class: "field", name: key },
          option("", usual || "as usual"),
          choices.filter((choice) => choice !== usual).map((choice) => option(choice)),
        )
      : h("input", { class: "field", name: key, value, placeholder: usual, spellcheck: "false" });
    control.oninput = ({ target }) => {
      this.chosen[key] = /** @type {HTMLInputElement} */ (target).value;
    };
    return labelled(label, control, help);
  }

  draw() {
    return h(
      "details",
      { class: "card padded match-settings", "data-key": `settings of ${this.game.name}` },
      h("summary", {}, "Settings of the match"),
      h(
        "div",
        "fields",
        settingGuides(this.game).map((setting) => this.#field(setting)),
      ),
    );
  }
}
