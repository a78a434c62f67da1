// Imports a class list: first a dry run to look at, and then the sheet of links.

import { h } from "../dom.js";
import { checkbox, formDialog, input, labelled, showDialog } from "../forms.js";
import { table } from "../parts.js";
import { counted } from "../tournament/formatting.js";
import { order } from "./orders.js";

const MOST_BYTES = 16 << 20;
const MOST_ROWS_SHOWN = 500;

/** @param {File} file @returns {Promise<string>} */
const toBase64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error("the file cannot be read; choose it again"));
    reader.readAsDataURL(file);
  });

/** @param {ImportReport} report */
function describe({ columns, passed_over: passedOver, placements, vacated }) {
  const rows = placements
    .slice(0, MOST_ROWS_SHOWN)
    .map(({ line, name, display_name: person, earlier_name: earlier }) => {
      const change = earlier === name ? "keeps the token" : `moves from ${earlier}`;
      return [line, person, name, earlier ? change : "new"];
    });
  const card = table(["Line", "Person", "Plays as", "Account"], rows, "wrapped");
  return [
    h(
      "div",
      "stack tight",
      columns.map(([purpose, headings]) =>
        h("small", {}, h("b", {}, `Columns, ${purpose}: `), headings.join(", ")),
      ),
      passedOver
        .slice(0, MOST_ROWS_SHOWN)
        .map(({ line, why }) => h("small", {}, h("b", {}, `Passed over line ${line}: `), why)),
    ),
    vacated.length > 0 &&
      h("p", "notice", `Nobody would be left in these, so they are banned: ${vacated.join(", ")}.`),
    card,
    placements.length > rows.length &&
      h("small", "muted", `There are ${placements.length} in all.`),
  ];
}

/** @param {string} csv @param {number} count */
function offerLinks(csv, count) {
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  const download = h(
    "a",
    { class: "action primary", href, download: "tokens.csv" },
    "Download it again",
  );
  const dialog = showDialog(
    "The class's links",
    h(
      "p",
      {},
      `tokens.csv has a link for ${counted(count, "person", "people")}, ready for a mail merge. A link opens the site as its owner, and works with the adapter's --join, so keep it safe.`,
    ),
    h(
      "p",
      "muted",
      "The server cannot show these again. For one that is lost, give that player a new token.",
    ),
    h("div", "badges", download),
  );
  dialog.addEventListener("close", () => URL.revokeObjectURL(href));
  download.click();
}

export function importClass() {
  const file = input("file", { type: "file", required: "" });
  const content = [
    labelled(
      "Class list",
      file,
      "An export of Canvas or Moodle, or any CSV file with a name or an email column.",
    ),
    h(
      "div",
      "fields",
      labelled("Column of teams", input("team"), "If a team is to share one bot."),
      labelled(
        "Column of names",
        input("name"),
        "By default, the login or the address's first part.",
      ),
      labelled("Column of ids", input("id"), "If its heading is not a usual one."),
    ),
    checkbox(
      "same",
      "Same people: when in doubt, take a row and an existing account for one person",
    ),
  ];
  formDialog("Import a class list", content, "Check the list", async ({ name, team, id, same }) => {
    const chosen = /** @type {File} */ (file.files?.[0]);
    if (chosen.size > MOST_BYTES) throw new Error("it is larger than 16 MiB; split it");
    const list = await toBase64(chosen);
    const options = {
      name: name || null,
      team: team || null,
      id: id || null,
      same_people: Boolean(same),
    };
    /**
     * @param {boolean} isDryRun
     * @returns {Promise<{report: ImportReport, tokens_csv: string}>}
     */
    const run = (isDryRun) =>
      order({ ImportClass: { list, options: { ...options, dry_run: isDryRun } } });
    const { report } = await run(true);
    formDialog("What the import will do", describe(report), "Import", async () => {
      const { report: done, tokens_csv: csv } = await run(false);
      if (done.tokens.rows.length > 0) offerLinks(csv, done.tokens.rows.length);
      return `The list of ${counted(done.placements.length, "person", "people")} is imported.`;
    });
  });
}
