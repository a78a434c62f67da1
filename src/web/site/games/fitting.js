// Lets a style sheet choose a font size at which every seat fits, with its whole name.

/**
 * Sets `--seats`, and `--name-width` to that of the widest name, in em.
 * @param {HTMLElement} element
 * @param {string[]} names
 */
export function setSeatSizeProperties(element, names) {
  const context = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );
  context.font = `620 100px ${getComputedStyle(document.documentElement).fontFamily}`;
  const widest = Math.max(...names.map((name) => context.measureText(name).width));
  element.style.setProperty("--seats", String(names.length));
  // The 6% margin is for small fonts, whose letters are relatively wider than at 100px.
  element.style.setProperty("--name-width", String((1.06 * widest) / 100));
}
