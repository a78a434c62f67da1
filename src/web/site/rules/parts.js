// What the pages of rules are made of.

import { h, svg } from "../dom.js";

/**
 * @typedef {object} RulesPage
 * @property {() => SVGElement} emblem
 * @property {() => import("../dom.js").Child[]} rules for anyone
 * @property {() => import("../dom.js").Child[]} forBots
 */

/** @param {string} label @param {string} viewBox @param {SVGElement[]} shapes */
export const diagram = (label, viewBox, shapes) =>
  svg("svg", { class: "diagram", viewBox, role: "img", "aria-label": label }, shapes);

/** @param {[picture: SVGElement, title: string, text: string][]} steps */
export const illustrated = (steps) =>
  h(
    "div",
    "illustrated",
    steps.map(([picture, title, text]) =>
      h("figure", {}, picture, h("figcaption", {}, h("b", {}, title), " ", text)),
    ),
  );

/** @param {[who: "reads" | "writes", line: string, meaning: string][]} lines */
export const exchange = (lines) =>
  h(
    "div",
    "sample",
    lines.map(([who, line, meaning]) =>
      h("div", who, h("small", "muted", who), h("pre", {}, line), h("small", "muted", meaning)),
    ),
  );

/** @param {string[]} texts */
export const paragraphs = (...texts) => texts.map((text) => h("p", {}, text));

/** @param {string} name @param {string} author @param {string} href */
export const credit = (name, author, href) =>
  h(
    "p",
    "muted",
    "Bots for ",
    h("a", { href, rel: "noreferrer" }, name),
    ` by ${author} run as they are.`,
  );
