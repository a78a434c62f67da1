// The server's languages, and the commands that it chooses by a hand-in's files.

import { h } from "../dom.js";
import { languageBadges } from "../languages.js";
import { section } from "../parts.js";

/** @param {Hosting["presets"]} presets */
function presetList(presets) {
  const rows = presets.map(({ file, build, command }) => {
    const line = [build, command].filter(Boolean).join("; ");
    const text = line.replace("FILE", file).replace("STEM", file.split(".")[0]);
    return h("p", {}, h("b", {}, file), " ", h("code", "muted", text));
  });
  const note =
    "The first that fits is taken. bot does as well as main, and a sole source file may have any name.";
  return h(
    "details",
    {},
    h("summary", "muted", "How the command is chosen"),
    h("div", "stack tight presets", rows, h("small", "muted", note)),
  );
}

/** @param {Hosting} hosting @param {GameDetails} game */
export const toolchains = ({ languages, presets }, { run }) =>
  section(
    "Languages",
    h(
      "div",
      "card padded stack",
      languageBadges(languages ?? []),
      run
        ? h("p", "muted", "Unless you give a command, a bot runs with ", h("code", {}, run))
        : presetList(presets),
    ),
  );
