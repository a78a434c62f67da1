// Saves the scroll position in the browser's history, so that Back and a reload return to it.

const SCROLL_SETTLES_MS = 200;
/** Whether the page has been drawn since the visitor came to it. */
let isDrawn = false;
let saveTimer = 0;

/**
 * Also saves the clicked link as `mark`. A list may grow while the visitor is away, and the link
 * still finds the same row.
 * @param {Element | null} link
 */
function saveScrollPosition(link) {
  clearTimeout(saveTimer);
  if (!isDrawn) return;
  const mark = link && {
    href: link.getAttribute("href"),
    top: link.getBoundingClientRect().top,
  };
  history.replaceState({ ...history.state, scrollY, mark }, "");
}

export function leavePage() {
  clearTimeout(saveTimer);
  isDrawn = false;
}

/** Call it after each drawing. Only the first call on a page scrolls. */
export function restoreScrollPosition() {
  if (isDrawn) return;
  isDrawn = true;
  const { scrollY = 0, mark } = history.state ?? {};
  scrollTo(0, scrollY);
  /** @param {Element} link */
  const offset = (link) => link.getBoundingClientRect().top - mark.top;
  const links = [...document.querySelectorAll("main a")].filter(
    (link) => link.getAttribute("href") === mark?.href,
  );
  const [nearest] = links.sort((one, other) => Math.abs(offset(one)) - Math.abs(offset(other)));
  if (!(nearest instanceof HTMLElement)) return;
  scrollBy(0, offset(nearest));
  nearest.focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveScrollPosition, SCROLL_SETTLES_MS, null);
});
addEventListener("click", ({ target }) =>
  saveScrollPosition(target instanceof Element ? target.closest("main a") : null),
);
