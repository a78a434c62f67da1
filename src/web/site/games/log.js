// A list that grows at its end. It follows its newest line only for a reader who is already there.

import { h, update } from "../dom.js";

/** More lines than this would slow the page, so they wait until they are asked for. */
const LOG_LINES_AT_ONCE = 300;

/**
 * @template Line
 * @param {string} kind
 * @param {string} label
 * @param {(line: Line) => HTMLElement} render
 */
export function scrollingLog(kind, label, render) {
  const earlier = h("button", { class: "more", hidden: "" });
  const later = h("button", { class: "more", hidden: "" });
  const list = h("div", "lines");
  const element = h(
    "div",
    { class: `log ${kind}`, tabindex: 0, role: "group", "aria-label": label },
    earlier,
    list,
    later,
  );
  /** @type {Line[]} */
  let lines = [];
  let start = 0;
  let end = Infinity;
  /** Where it was last scrolled to, other than by the reader. */
  let autoScrollTop = 0;

  const isFollowing = () =>
    element.scrollTop === autoScrollTop ||
    element.scrollHeight - element.scrollTop - element.clientHeight < 8;

  function scrollToEnd() {
    element.scrollTop = element.scrollHeight;
    autoScrollTop = element.scrollTop;
  }

  function drawLines() {
    earlier.hidden = start === 0;
    earlier.textContent = `Show earlier lines (${start} more)`;
    later.hidden = end >= lines.length;
    later.textContent = later.hidden ? "" : `Show later lines (${lines.length - end} more)`;
    const rows = lines.slice(start, end).map((line, offset) => {
      const row = render(line);
      row.dataset.key = String(start + offset);
      return row;
    });
    update(list, rows);
  }

  /** @param {Line[]} all */
  function show(all) {
    const wasFollowing = isFollowing();
    const latest = Math.max(0, all.length - LOG_LINES_AT_ONCE);
    lines = all;
    start = wasFollowing ? latest : Math.min(start, latest);
    drawLines();
    if (wasFollowing) scrollToEnd();
  }

  /** Brings one line to the middle. @param {Line[]} all @param {number} index */
  function showAround(all, index) {
    lines = all;
    start = Math.max(0, index - LOG_LINES_AT_ONCE / 2);
    end = start + LOG_LINES_AT_ONCE;
    autoScrollTop = -1;
    drawLines();
    list.children[index - start]?.scrollIntoView({ block: "center" });
  }

  later.onclick = () => {
    end += LOG_LINES_AT_ONCE;
    drawLines();
    if (later.hidden) element.focus();
  };
  earlier.onclick = () => {
    const below = element.scrollHeight - element.scrollTop;
    start = Math.max(0, start - LOG_LINES_AT_ONCE);
    drawLines();
    element.scrollTop = element.scrollHeight - below;
    if (start === 0) element.focus();
  };
  const resizes = new ResizeObserver(() => {
    if (isFollowing()) scrollToEnd();
  });
  resizes.observe(element);
  return { element, show, showAround };
}
