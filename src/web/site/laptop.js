// The visitor's system: which of the downloads run on it, and how its shell wants a command.

import { h } from "./dom.js";
import { refreshNow } from "./live.js";
import { dropdown } from "./parts.js";

export const PYTHON_ADAPTER = "matchline-adapter.py";

/** `endings` follow a program's name in the names of its files, the release's own first. */
const SYSTEMS = [
  { value: "windows", text: "Windows", endings: ["-windows-x86_64.exe", ".exe"] },
  { value: "macos", text: "macOS", endings: ["-macos"] },
  { value: "linux", text: "Linux", endings: ["-linux-x86_64", ""] },
  { value: "linux-arm", text: "Linux on Arm", endings: ["-linux-aarch64"] },
];

function likelySystem() {
  const agent = navigator.userAgent;
  if (agent.includes("Windows")) return "windows";
  if (agent.includes("Mac")) return "macos";
  return /aarch64|arm/i.test(agent) ? "linux-arm" : "linux";
}

function system() {
  const chosen = localStorage.getItem("system") ?? likelySystem();
  return SYSTEMS.find(({ value }) => value === chosen) ?? SYSTEMS[0];
}

export const isWindows = () => system().value === "windows";

export const shellName = () => (isWindows() ? "PowerShell" : "a terminal");

export const systemChooser = () =>
  dropdown("Your system", SYSTEMS, system().value, (chosen) => {
    localStorage.setItem("system", chosen);
    refreshNow();
  });

/**
 * Single quotes hold anything but themselves, in PowerShell as in sh.
 * @param {string} word
 */
function quoted(word) {
  if (/^[\w./=:-]+$/.test(word)) return word;
  return `'${isWindows() ? word.replace(/['‘’‚‛]/g, "$&$&") : word.replaceAll("'", "'\\''")}'`;
}

/**
 * @typedef {object} Program
 * @property {string | null} file the download, if the site has one
 * @property {string} start the start of a command, in the folder that holds the file
 * @property {string} preparation what must come before the first command
 */

/** @param {Program} program @param {string[]} words */
export const commandLine = ({ start }, words) => [start, ...words.map(quoted)].join(" ");

/** @returns {Program} */
export const pythonAdapter = () => ({
  file: PYTHON_ADAPTER,
  // Without -3, the launcher obeys the file's first line, and may open Microsoft's store.
  start: `${isWindows() ? "py -3" : "python3"} ${PYTHON_ADAPTER}`,
  preparation: "",
});

/**
 * The ready-made program for this system, or else one that the visitor has installed.
 * @param {Overview} overview
 * @param {"matchline" | "matchline-adapter"} name
 * @returns {Program}
 */
export function nativeProgram({ downloads }, name) {
  const file = system()
    .endings.map((ending) => name + ending)
    .find((wanted) => downloads.some((offered) => offered.name === wanted));
  if (!file) return { file: null, start: name, preparation: "" };
  if (isWindows()) return { file, start: `.\\${file}`, preparation: "" };
  // macOS refuses an unsigned program for as long as it is marked as a download.
  const unmark = system().value === "macos" ? `xattr -c ${file} && ` : "";
  return { file, start: `./${file}`, preparation: `${unmark}chmod +x ${file} && ` };
}

/** @param {string} file */
export function isForOtherSystem(file) {
  const ending = file.match(/^matchline(?:-adapter)?(.*)/)?.[1] ?? "none";
  return SYSTEMS.some((other) => other !== system() && other.endings.includes(ending));
}

/** @param {string} file */
export const downloadLink = (file) =>
  h("a", { class: "more", href: `downloads/${encodeURIComponent(file)}` }, `Download ${file}`);
