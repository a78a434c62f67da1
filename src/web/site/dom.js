// Builds elements. Strings always become text nodes, so nothing that a player wrote can become markup.

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {(Child | Child[])[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children.flat())
    if (child || child === 0) element.append(typeof child === "number" ? String(child) : child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number>} attributes A string is the class.
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return furnish(
    document.createElement(tag),
    typeof attributes === "string" ? { class: attributes } : attributes,
    children,
  );
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Leaves an unchanged part of the page alone, so that selections and scrolling survive a refresh.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function update(parent, ...children) {
  const draft = furnish(/** @type {Element} */ (parent.cloneNode()), {}, children);
  if (!draft.isEqualNode(parent)) parent.replaceChildren(...draft.childNodes);
}

/** @param {string} word */
export const capitalised = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** @param {string} title @param {(Child | Child[])[]} advice */
export const empty = (title, ...advice) => h("div", "empty", h("strong", {}, title), h("p", {}, ...advice));

/** @param {string} kind @param {string} text */
export const badge = (kind, text = kind) => h("span", `badge ${kind}`, text);

/** A colour for each seat, far from its neighbours'. @param {number} seat */
export const seatColour = (seat) => `hsl(${(235 + seat * 137.5) % 360} 62% 52%)`;
