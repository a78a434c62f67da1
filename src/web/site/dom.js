// Builds elements. Strings always become text nodes, so nothing that a player wrote can become
// markup.

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {(Child | Child[])[]} children
 */
function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children.flat()) {
    const isShown = child || child === 0;
    if (isShown) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number>} attributes A string is the class.
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fillElement(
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
  return fillElement(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/** The handlers that `update` carries over. Those added by `addEventListener` it cannot see. */
const HANDLERS = /** @type {const} */ (["onclick", "onchange", "oninput", "onsubmit", "onkeydown"]);

/**
 * Gives an element these children by changing the ones it has, so that focus, selections and
 * scrolling survive. The children must be new nodes. One that may move among its siblings needs a
 * `data-key`, and a handler finds its element in the event, because the old element stays.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function update(parent, ...children) {
  const focused = document.activeElement;
  updateChildren(parent, fillElement(document.createElement("div"), {}, children));
  // An element that changes places loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}

/**
 * An old node is reused for a new one that has the same key.
 * @param {Node} node
 */
function reuseKey(node) {
  const key = node instanceof Element ? node.getAttribute("data-key") : null;
  return `${node.nodeName} ${key ?? ""}`;
}

/** @param {Element} parent @param {Element} draft */
function updateChildren(parent, draft) {
  const reusable = Map.groupBy(parent.childNodes, reuseKey);
  const children = [...draft.childNodes].map((wanted) => {
    const old = reusable.get(reuseKey(wanted))?.shift();
    if (old) updateNode(old, wanted);
    return old ?? wanted;
  });
  for (const unused of [...reusable.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** @param {Node} node @param {Node} draft */
function updateNode(node, draft) {
  if (!(node instanceof Element && draft instanceof Element)) {
    if (node.nodeValue !== draft.nodeValue) node.nodeValue = draft.nodeValue;
    return;
  }
  const element = /** @type {HTMLInputElement} */ (node);
  const model = /** @type {HTMLInputElement} */ (draft);
  const { value } = model;
  for (const name of new Set([...element.getAttributeNames(), ...model.getAttributeNames()])) {
    const wanted = model.getAttribute(name);
    // Whether a <details> is open is the visitor's choice.
    if (name === "open" || wanted === element.getAttribute(name)) continue;
    if (wanted === null) element.removeAttribute(name);
    // The site's policy forbids styles that are set as attributes.
    else if (name === "style") element.style.cssText = model.style.cssText;
    else element.setAttribute(name, wanted);
  }
  for (const handler of HANDLERS) Object.assign(element, { [handler]: model[handler] });
  updateChildren(element, model);
  if (element.matches(":is(input, select):not(:focus)") && element.value !== value)
    element.value = value;
}

/** @param {string} word */
export const capitalised = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** @param {string} title @param {(Child | Child[])[]} advice */
export const emptyState = (title, ...advice) =>
  h("div", "empty", h("strong", {}, title), h("p", {}, ...advice));

/** @param {string} kind @param {string} text */
export const badge = (kind, text = kind) => h("span", `badge ${kind}`, text);

/**
 * The `@VERSION` after the name of a hosted bot.
 * @param {number | null | undefined} version
 */
export const versionMark = (version) =>
  Boolean(version) &&
  h("small", { class: "muted", title: "The hosted bot's version" }, `@${version}`);

/**
 * A colour for each seat. Steps of 137.5°, the golden angle, keep the hues far apart.
 * @param {number} seat
 */
export const seatColour = (seat) => `hsl(${(235 + seat * 137.5) % 360} 62% 52%)`;
