// Shows a match that has no frames: its seats, and the replay file that its game wrote.

import { capitalised, emptyState, h } from "../dom.js";
import { sandboxedViewer, seatList } from "./generic.js";

/**
 * What a viewer.html is posted: the file's text, or its bytes if it is not text.
 * @param {ArrayBuffer} bytes
 */
function replayMessage(bytes) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return bytes;
  }
}

/**
 * @param {Match} match
 * @param {ViewerPage | null} source The game's viewer.html, if it has one.
 * @param {string} address of the replay file
 * @param {() => Promise<ArrayBuffer>} read
 */
export function replayFileStage(match, source, address, read) {
  const picture = h("div", "picture card");
  const name = match.replay_file;
  const download =
    name && h("a", { class: "more", href: address, download: name }, "Download the replay");
  /** @param {string} title @param {string} text */
  const explain = (title, text) =>
    picture.replaceChildren(h("div", "plain", emptyState(title, text)));
  if (!name) {
    explain("No picture", "The game wrote no replay of this match.");
  } else if (!source) {
    explain("No picture", "The game has no viewer here. Open its replay in the game's own.");
  } else {
    const viewer = sandboxedViewer(source);
    picture.append(viewer.element);
    read().then(
      (bytes) => viewer.show(replayMessage(bytes)),
      (/** @type {Error} */ error) => {
        explain("No replay", capitalised(error.message));
        if (download) download.remove();
      },
    );
  }
  const kind = name && source ? "has-own-viewer" : "";
  return h(
    "div",
    `stage generic frameless ${kind}`,
    picture,
    h("div", "beside", seatList(match), download),
  );
}
