// The form that hands in a zip file, a folder, single files or pasted code.

import { send } from "../api.js";
import { h, update } from "../dom.js";
import { actionForm, input, labelled } from "../forms.js";
import { errorText } from "../outcome.js";
import { button } from "../widgets.js";
import { commandLines, fileList, leftOutNote } from "./contents.js";

/** @typedef {{path: string, content: Blob}} ChosenFile */

class HandIn {
  /** @type {ChosenFile[]} */
  files = [];
  /** What the server would make of `files`. @type {Promise<Preview | null>} */
  preview = Promise.resolve(null);
  summary = h("div", { class: "stack chosen", role: "status" });
  command = input("command");
  build = input("build");
  fileName = input("file", { value: "main.py" });
  code = h("textarea", { class: "field", rows: 14, spellcheck: "false" });
  editor = h(
    "div",
    { class: "stack", hidden: "" },
    labelled("File name", this.fileName),
    labelled("Code", this.code),
  );

  /** @param {GameDetails} game @param {Hosting} hosting */
  constructor(game, hosting) {
    this.game = game;
    this.hosting = hosting;
    this.draftKey = `draft ${game.name}`;
    this.fileName.onchange = () => this.chooseCode();
    this.code.oninput = () =>
      sessionStorage.setItem(this.draftKey, JSON.stringify([this.fileName.value, this.code.value]));
    for (const field of [this.command, this.build]) field.oninput = () => this.showChoice();
    const draft = sessionStorage.getItem(this.draftKey);
    if (draft) this.edit(...JSON.parse(draft));
  }

  get isZip() {
    return this.files.length === 1 && /\.zip$/i.test(this.files[0].path);
  }

  /** @param {string} label @param {Record<string, string>} attributes */
  picker(label, attributes) {
    const field = h("input", { type: "file", ...attributes });
    field.onchange = () => {
      const files = [...(field.files ?? [])];
      // Otherwise the same file could not be chosen again after an edit.
      field.value = "";
      if (files.length === 0) return;
      this.editor.hidden = true;
      this.choose(
        files.map((file) => ({ path: file.webkitRelativePath || file.name, content: file })),
      );
    };
    return h("label", "action picker", label, field);
  }

  edit(fileName = this.fileName.value, code = this.code.value) {
    this.fileName.value = fileName;
    this.code.value = code;
    this.editor.hidden = false;
    this.chooseCode();
  }

  chooseCode() {
    this.choose([{ path: this.fileName.value.trim(), content: new Blob([this.code.value]) }]);
  }

  /** @param {ChosenFile[]} files */
  choose(files) {
    this.files = files;
    // The last refusal was about other files.
    this.summary.closest("form")?.querySelector('[role="alert"]')?.replaceChildren();
    const paths = JSON.stringify(files.map(({ path }) => path));
    const needsPreview = files.length > 0 && !this.isZip;
    this.preview = needsPreview
      ? send(`bots/${this.game.name}/preview`, paths)
      : Promise.resolve(null);
    this.showChoice();
  }

  async showChoice() {
    const { preview } = this;
    const content = await preview.then(
      (answer) => this.describe(answer),
      (error) => h("p", "problem", errorText(error)),
    );
    if (preview === this.preview) update(this.summary, content);
  }

  /** @param {Preview | null} preview */
  describe(preview) {
    const [command, build] = [this.command.value.trim(), this.build.value.trim()];
    if (!preview) {
      const note = "Its files and its command show below once you hand it in.";
      return this.isZip && [fileList([this.files[0].path], 1), h("small", "muted", note)];
    }
    const commands = command
      ? { command, build }
      : { command: preview.command, build: build || preview.build };
    return [
      fileList(preview.files, preview.files.length),
      leftOutNote(preview.left_out),
      preview.problem && !command
        ? h("p", "problem", errorText(preview.problem))
        : commandLines(commands),
    ];
  }

  async body() {
    if (!this.editor.hidden) this.chooseCode();
    if (this.files.length === 0)
      throw new Error("choose a zip file, a folder or files, or paste code");
    const preview = await this.preview;
    const files = preview ? preview.kept.map((index) => this.files[index]) : this.files;
    const most = preview ? this.hosting.disk_bytes : this.hosting.upload_bytes;
    if (files.reduce((sum, { content }) => sum + content.size, 0) > most)
      throw new Error(
        `an upload may have ${most / 2 ** 20} MiB; leave out what the bot does not need`,
      );
    // A browser cannot read a file that has changed since it was chosen.
    await Promise.all(files.map(({ content }) => content.slice(0, 1).arrayBuffer())).catch(() => {
      throw new Error("a file has changed since you chose it; choose it again");
    });
    if (!preview) return new Blob([files[0].content], { type: "application/zip" });
    const form = new FormData();
    for (const { path, content } of files) form.append("file", content, path);
    return form;
  }

  /** @param {URLSearchParams} whose */
  async submit(whose) {
    const commands = new URLSearchParams({ command: this.command.value, build: this.build.value });
    /** @type {{version: number, status: string}} */
    const { version, status } = await send(
      `bots/${this.game.name}?${commands}&${whose}`,
      await this.body(),
    );
    if (this.editor.hidden) this.choose([]);
    return status === "building"
      ? `Version ${version} is handed in, and waits for its trial.`
      : `Nothing has changed since version ${version}, so that stays.`;
  }
}

/**
 * @param {GameDetails} game
 * @param {Hosting} hosting
 * @param {() => URLSearchParams} whose the query that says whose bot it is, if not the visitor's
 */
export function handInForm(game, hosting, whose, onHandedIn = () => {}) {
  const handIn = new HandIn(game, hosting);
  const { starter } = game;
  const starterName = starter?.file.split("/").at(-1);
  function startFromStarter() {
    const hasOwnCode = !["", starter?.source].includes(handIn.code.value);
    if (!hasOwnCode || confirm("Replace your code with the starter bot?"))
      handIn.edit(starterName, starter?.source);
  }
  const sources = h(
    "div",
    "badges",
    handIn.picker("Zip or files", { multiple: "" }),
    handIn.picker("Folder", { webkitdirectory: "" }),
    button("Paste code", () => handIn.edit()),
    starter && button("Starter bot", startFromStarter),
  );
  const commands = h(
    "details",
    {},
    h("summary", "muted", "Your own commands"),
    h(
      "div",
      "fields",
      labelled(
        "Command",
        handIn.command,
        "It runs in the bot's folder, as in: python3 bot.py --fast",
      ),
      labelled("Build", handIn.build, "It runs once, through sh, with no network."),
    ),
  );
  const content = [sources, handIn.editor, handIn.summary, commands];
  const form = actionForm(content, [h("button", "action primary", "Hand in")], async () => {
    const outcome = await handIn.submit(whose());
    onHandedIn();
    return outcome;
  });
  return h("div", "card padded", form);
}
