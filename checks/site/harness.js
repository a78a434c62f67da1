// A headless Chromium for one file of tests. It also exports server.js, and cleans up after both.
// Set SCREENSHOTS to a folder to keep a picture of every page.
// Set SITE_FROM_DISK to try changes to the site without building the server again.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, afterEach } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

import { addresses, scratch, stopServer } from "./server.js";

export * from "./server.js";

export const MARKUP = "</script><img/src=x>";
const problems = [];
const expectedStatuses = new Set();
const expectedProblems = [];
let browser;
export let page;

export const visit = (hash) => page.goto(`http://${addresses.web}/#/${hash}`);
export const newPage = async (options) =>
  recordProblems(await browser.newContext(options)).newPage();
/** Makes it the page that `see` and `checkAppearance` look at. */
export const lookAt = (tab) => (page = tab);
/** Pads a name to the longest allowed, with wide letters. */
export const longName = (stem) => stem.padEnd(31, "-Wm");
export const see = (selector) => page.locator(selector).first().waitFor();

/** Lets requests be refused with this status until the end of the test. */
export const expectRefusal = (status) => expectedStatuses.add(status);

/** Lets the console complain in words that fit this pattern, until the end of the test. */
export const expectProblem = (pattern) => expectedProblems.push(pattern);

/** What axe finds wrong with contrast, labels and the use of a keyboard. */
async function accessibilityViolations() {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ runOnly: ["wcag2a", "wcag2aa"], iframes: false, preload: false }),
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map((node) => `${id}: ${node.html} ${node.any[0]?.message}`),
  );
}

const overflowingCells = () =>
  page
    .locator("td")
    .evaluateAll((cells) =>
      cells
        .filter((cell) => cell.scrollWidth > cell.clientWidth + 1)
        .map((cell) => cell.textContent),
    );

const LOOKS = [
  { look: "phone", colorScheme: "light", width: 390, height: 844 },
  { look: "projector", colorScheme: "dark", width: 1920, height: 1080 },
  { look: "dark", colorScheme: "dark", width: 1280, height: 800 },
  { look: "light", colorScheme: "light", width: 1280, height: 800 },
];

/** These add nothing to the checks, and are only for looking at. */
const OTHER_THEMES = [
  { look: "phone-dark", colorScheme: "dark", width: 390, height: 844 },
  { look: "projector-light", colorScheme: "light", width: 1920, height: 1080 },
];

/**
 * Checks that the page fits each screen and is accessible in light and dark. Saves screenshots
 * under `name` if SCREENSHOTS is set.
 */
export async function checkAppearance(name) {
  const looks = process.env.SCREENSHOTS ? [...OTHER_THEMES, ...LOOKS] : LOOKS;
  for (const { look, colorScheme, width, height } of looks) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    assert.ok(
      (await page.evaluate(() => document.documentElement.scrollWidth)) <= width,
      `${name} is too wide for ${look}`,
    );
    assert.deepEqual(await overflowingCells(), [], `${name} in ${look}`);
    if (width === 1280) assert.deepEqual(await accessibilityViolations(), [], `${name} in ${look}`);
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: join(process.env.SCREENSHOTS, `${name}-${look}.png`),
        animations: "disabled",
      });
  }
}

async function serveFromDisk(route) {
  const path = resolve(
    import.meta.dirname,
    `../../src/web/site${new URL(route.request().url()).pathname}`,
  );
  await (existsSync(path) ? route.fulfill({ path }) : route.continue());
}

/**
 * Records script errors and requests to other hosts. Failed requests are ignored, because tests
 * cause outages on purpose.
 */
function recordProblems(context) {
  context.on("weberror", (error) => problems.push(error.error().message));
  context.on("console", (message) => {
    const text = message.text();
    const isFailedRequest = /status of 40[04]|net::ERR_|^WebSocket connection/.test(text);
    const isExpected = [...expectedStatuses].some((status) => text.includes(`status of ${status}`));
    if (message.type() === "error" && !isFailedRequest && !isExpected) problems.push(text);
  });
  context.on("request", (request) => {
    if (!/^(file:|https?:\/\/127\.0\.0\.1:)/.test(request.url())) problems.push(request.url());
  });
  if (process.env.SITE_FROM_DISK) context.route(/^http.*\.(js|css)$/, serveFromDisk);
  return context;
}

export async function startBrowser() {
  browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  });
  page = await newPage();
}

afterEach(() => {
  expectedStatuses.clear();
  const patterns = expectedProblems.splice(0);
  const isNews = (problem) => !patterns.some((pattern) => pattern.test(problem));
  assert.deepEqual(problems.splice(0).filter(isNews), []);
});

after(async () => {
  await browser?.close();
  await stopServer("SIGKILL");
  rmSync(scratch, { recursive: true });
});
