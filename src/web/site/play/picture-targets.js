// The parts of a game's picture that stand for a reply: each `<rect>` with a `data-choice`.

import { svg } from "../dom.js";
import { onSingleClick } from "../widgets.js";

/** @typedef {{viewBox: string, areas: {choice: string, box: Record<string, number>}[]}} Targets */

/**
 * The picture is parsed into a document that runs and fetches nothing, and only numbers are taken.
 * @param {string} source
 * @returns {Targets}
 */
export function findTargets(source) {
  if (!source.includes("data-choice")) return { viewBox: "", areas: [] };
  const picture = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  /** @param {Element} element @param {string} name */
  const number = (element, name) => Number(element.getAttribute(name)) || 0;
  const areas = [...picture.querySelectorAll("rect[data-choice]")].map((rect) => ({
    choice: rect.getAttribute("data-choice") ?? "",
    box: Object.fromEntries(["x", "y", "width", "height"].map((key) => [key, number(rect, key)])),
  }));
  const corners =
    picture
      .getAttribute("viewBox")
      ?.trim()
      .split(/[\s,]+/) ?? [];
  const viewBox = corners.map((corner) => Number(corner) || 0).join(" ");
  return { viewBox, areas: corners.length === 4 ? areas : [] };
}

/**
 * A layer to lay over the picture. The keyboard has the buttons beside it.
 * @param {Targets} targets
 * @param {string[]} choices
 * @param {(choice: string) => void} choose
 */
export function targetLayer({ viewBox, areas }, choices, choose) {
  const offered = new Set(choices);
  const rects = areas
    .filter(({ choice }) => offered.has(choice))
    .map(({ choice, box }) => {
      const rect = svg("rect", { ...box, "data-choice": choice });
      rect.onclick = onSingleClick(() => choose(choice));
      return rect;
    });
  return rects.length > 0 && svg("svg", { viewBox, "aria-hidden": "true" }, rects);
}
