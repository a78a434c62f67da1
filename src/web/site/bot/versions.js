// A bot's versions, each with its files, its commands and the log of its build and trial.

import { isOrganiser } from "../account.js";
import { getOnce, send } from "../api.js";
import { order } from "../console/orders.js";
import { badge, emptyState, h } from "../dom.js";
import { output, showDialog } from "../forms.js";
import { act } from "../outcome.js";
import { resultCounts, section } from "../parts.js";
import { setQueryParams } from "../query-params.js";
import { shortTime } from "../times.js";
import { button } from "../widgets.js";
import { commandLines, fileList, leftOutNote } from "./contents.js";
import { tournamentBadges } from "./deadlines.js";

const STAGES = { waiting: "waits for a slot", build: "being built", trial: "in its trial" };

/** @param {BotVersion & {progress?: Progress | null}} version */
export const statusBadges = ({ status, progress, in_play: isInPlay, disabled, discarded }) => [
  isInPlay ? badge("ready", "current") : badge(status, progress ? STAGES[progress.stage] : status),
  disabled && badge("disabled"),
  discarded && badge("discarded", "files deleted"),
];

/** @param {VersionDetails} version @param {string} part @param {Record<string, string>} query */
const pathOf = ({ game, name, version }, part, query = {}) =>
  `bots/${game}/${version}/${part}?${new URLSearchParams({ player: name, ...query })}`;

/** @param {VersionDetails} version @param {string} path */
async function showFile(version, path) {
  /** @type {{text: string, is_cut: boolean}} */
  const { text, is_cut: isCut } = await getOnce(pathOf(version, "file", { path }));
  const note = isCut && h("small", "muted", "This is only its start. The download has all of it.");
  showDialog(path, text.includes("\0") ? h("p", {}, "It is not text.") : output(path, text), note);
}

/** @param {VersionDetails} version @param {boolean} isOwn */
async function putBack({ game, name, version }, isOwn) {
  if (isOwn) await send(`bots/${game}/${version}/restore`);
  else await order({ Restore: { game, name, number: version } });
  return `Version ${version} is handed in again. It becomes the current one once it has passed its trial.`;
}

/**
 * @param {VersionDetails} version
 * @param {Deadline[]} deadlines
 * @param {boolean} isOwn
 * @param {boolean} isLatest
 */
function versionCard(version, deadlines, isOwn, isLatest) {
  const { status, progress, log, discarded } = version;
  const mayPutBack =
    status === "ready" && !version.in_play && !isLatest && (isOwn || isOrganiser());
  /** @param {string} path */
  const open = (path) => act(() => showFile(version, path));
  return h(
    "details",
    { class: "version", "data-key": version.version, ...(isLatest && { open: "" }) },
    h(
      "summary",
      {},
      h("b", {}, `Version ${version.version}`),
      statusBadges(version),
      tournamentBadges(version, deadlines),
      h("small", "muted", shortTime(version.submitted)),
      status === "ready" && resultCounts(version),
    ),
    h(
      "div",
      "stack",
      fileList(version.files, version.file_count, discarded ? undefined : open),
      leftOutNote(version.left_out),
      version.file_count > 0 && commandLines(version),
      progress?.setback &&
        h("p", "notice", `Its build was cut short, and is tried again: ${progress.setback}.`),
      log && output(`The log of version ${version.version}`, log),
      !discarded &&
        h(
          "div",
          "badges",
          h(
            "a",
            { class: "action small", href: `api/${pathOf(version, "archive")}`, download: "" },
            "Download",
          ),
          mayPutBack &&
            button("Put back in play", () => act(() => putBack(version, isOwn)), { kind: "small" }),
        ),
    ),
  );
}

/** @param {Bot} bot @param {boolean} isOwn @param {number} limit */
export function versionList({ versions, next, deadlines }, isOwn, limit) {
  const cards = versions
    .toReversed()
    .map((version, index) => versionCard(version, deadlines, isOwn, index === 0));
  return section(
    "Versions",
    cards.length > 0
      ? h("div", "card", cards)
      : emptyState("Nothing is handed in yet", "A version plays once it has passed a short trial."),
    next !== null &&
      h(
        "div",
        {},
        button("Earlier versions", () => setQueryParams({ versions: 4 * limit })),
      ),
  );
}
