// The visitor's place on a page, which Back and a reload return to. It is kept in the browser's history.

const SCROLL_SETTLES_MS = 200;
/** Whether the page has been drawn since the visitor came to it. */
let isDrawn = false;
let saveTimer = 0;

/** A list may grow while the visitor is away, so a link that was followed marks the place best. @param {Element | null} link */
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

/** Does something only after the first drawing of a page. */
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
