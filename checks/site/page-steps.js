// How a test reads the page, and the files that it offers.

import { htmlReplay, page, see } from "./harness.js";

export const count = (selector) => page.locator(selector).count();
export const texts = (selector) => page.locator(selector).allTextContents();
export const seeGone = (selector, tab = page) =>
  tab.locator(selector).waitFor({ state: "detached" });
export const seeCaption = (text) => see(`output:has-text("${text}")`);
export const seeNoOutage = () => page.locator(".outage").waitFor({ state: "hidden" });
/** The frame in which a game's own viewer runs. */
export const viewerFrame = () => page.frameLocator(".picture iframe");

export const openFile = (path, hash = "") => page.goto(`file://${path}${hash}`);
export const openReplay = async (id, hash) => openFile(await htmlReplay(id), hash);

/** Gives the download that `click` starts. */
export async function downloadBy(click) {
  const [file] = await Promise.all([page.waitForEvent("download"), click()]);
  return file;
}
export const download = (text) => downloadBy(() => page.getByText(text).click());
