// Shows any game that has no viewer in this folder: its pictures, its players and its story.

import { badge, emptyState, h } from "../dom.js";
import { scrollingLog } from "./log.js";

/**
 * @typedef {object} GenericFrame A frame with no picture keeps the one before.
 * @property {string} [text]
 * @property {string} [svg]
 * @property {unknown} [data]
 * @property {[text: string, isSecret: boolean][]} told
 */

/** More of a picture or a line than this would stall the page. */
const LONGEST_TEXT = 100_000;
const LONGEST_STORY_LINE = 2000;

/** @param {string} text @param {number} most */
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/**
 * @param {GenericFrame | undefined} frame A live match has gaps where the server kept no frames.
 */
const hasPicture = (frame) => (frame?.text ?? frame?.svg ?? frame?.data) !== undefined;

/**
 * Shows text as the picture. The style sheet sizes its font by `--rows` and `--columns`.
 * @param {string} whole
 */
function textPicture(whole) {
  const text = shortened(whole, LONGEST_TEXT);
  const lines = text.split("\n");
  const picture = h("pre", {}, text);
  picture.style.setProperty("--rows", String(lines.length));
  picture.style.setProperty(
    "--columns",
    String(lines.reduce((widest, line) => Math.max(widest, line.length), 1)),
  );
  return picture;
}

/**
 * A game's own viewer.html, in a sandboxed iframe that has no access to this page.
 * @param {ViewerPage} source
 */
export function sandboxedViewer(source) {
  const element = h("iframe", {
    sandbox: "allow-scripts",
    title: "The game's own viewer",
    ...source,
  });
  /** @type {unknown} */
  let latest;
  let hasLoaded = false;
  function post() {
    if (hasLoaded && latest !== undefined) element.contentWindow?.postMessage(latest, "*");
  }
  element.onload = () => {
    hasLoaded = true;
    post();
  };
  /** @param {unknown} data */
  function show(data) {
    latest = data;
    post();
  }
  return { element, show };
}

/** @param {ViewerPage | null} source */
function pictureBox(source) {
  const viewer = source && sandboxedViewer(source);
  // As an image, an SVG runs nothing and fetches nothing.
  const image = h("img", { alt: "The game's picture" });
  const plain = h("div", "plain");
  const layers = viewer ? [viewer.element, image, plain] : [image, plain];

  /** @param {HTMLElement} shown */
  function showOnly(shown) {
    for (const layer of layers) layer.hidden = layer !== shown;
  }

  /** @param {HTMLElement} content */
  function showPlain(content) {
    plain.replaceChildren(content);
    showOnly(plain);
  }

  /** @param {GenericFrame | undefined} frame */
  function show(frame) {
    image.onerror = null;
    if (!frame) {
      showPlain(emptyState("No picture", "The game has drawn none so far."));
    } else if (viewer && frame.data !== undefined) {
      showOnly(viewer.element);
      viewer.show(frame.data);
    } else if (frame.svg !== undefined) {
      const advice = 'Its svg must be well-formed XML, with xmlns="http://www.w3.org/2000/svg".';
      image.onerror = () =>
        showPlain(
          frame.text === undefined
            ? emptyState("This picture cannot be shown", advice)
            : textPicture(frame.text),
        );
      image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(frame.svg)}`;
      showOnly(image);
    } else {
      showPlain(textPicture(frame.text ?? JSON.stringify(frame.data, null, 1)));
    }
  }
  show(undefined);
  return { element: h("div", "picture card", layers), show };
}

/** @param {Match} match @param {number} seat */
function seatRow({ players, roles, results, faults, scores, ranks }, seat) {
  const hasPlaces = !scores && players.length > 2 && !results?.includes("aborted");
  const role = roles?.[seat];
  const fault = faults?.[seat];
  const outcome = [
    scores &&
      h("span", { class: "score", title: "Score" }, String(Number(scores[seat].toPrecision(10)))),
    hasPlaces && ranks && h("small", "muted", `place ${ranks[seat] + 1}`),
    role && badge("role", role),
    fault && badge("loss", fault),
    results && badge(results[seat]),
  ];
  return h(
    "div",
    "seat",
    h("small", { class: "muted", title: "Seat" }, seat),
    h("b", {}, players[seat]),
    h("span", "badges outcome", outcome),
  );
}

/** @param {Match} match */
export const seatList = (match) =>
  h(
    "div",
    "seats card",
    match.players.map((_, seat) => seatRow(match, seat)),
  );

/** @param {GenericFrame["told"][number]} told */
function storyLine([whole, isSecret]) {
  const text = shortened(whole, LONGEST_STORY_LINE);
  return isSecret ? h("p", "secret", badge("loss", "secret"), " ", text) : h("p", {}, text);
}

/**
 * @param {ViewerPage | null} source The game's viewer.html, if it has one.
 * @returns {Viewer<null, GenericFrame>}
 */
export const genericViewer = (source) => ({
  rate: 1.5,
  mount(match, _scene, frames) {
    const picture = pictureBox(source);
    const seats = seatList(match);
    const story = scrollingLog("story card", "The story", storyLine);
    /** @type {GenericFrame | undefined} */
    let pictured;

    /** @param {number} index */
    function draw(index) {
      const frame = frames.findLast((earlier, number) => number <= index && hasPicture(earlier));
      if (frame !== pictured) picture.show(frame);
      pictured = frame;
      const told = frames.slice(0, index + 1).flatMap((earlier) => earlier.told);
      story.element.hidden = told.length === 0;
      story.show(told);
      return `Frame ${index + 1}`;
    }
    return {
      element: h("div", "stage generic", picture.element, h("div", "beside", seats, story.element)),
      draw,
    };
  },
});
