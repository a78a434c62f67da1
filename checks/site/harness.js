// A headless Chromium for one file of tests. It also exports server.js, and cleans up after both.
// Set SCREENSHOTS to a folder to keep a picture of every page.
// Set SITE_FROM_DISK to try changes to the site without building the server again.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

import { addresses, inRepository, scratch, startServer, stopServer } from "./server.js";

export * from "./server.js";

export const MARKUP = "</script><img/src=x>";
export const PHONE = { width: 390, height: 844 };
export const LAPTOP = { width: 1280, height: 800 };
export const PROJECTOR = { width: 1920, height: 1080 };
const problems = [];
const expectedStatuses = new Set();
const expectedProblems = [];
let browser;
export let page;

export const visit = (hash, tab = page) => tab.goto(`http://${addresses.web}/#/${hash}`);
export const newPage = async (options) =>
  recordProblems(await browser.newContext(options)).newPage();
/** Makes it the page that `see` and `checkAppearance` look at. */
export const lookAt = (tab) => (page = tab);
/** Pads a name to the longest allowed, with wide letters. */
export const longName = (stem) => stem.padEnd(31, "-Wm");
export const see = (selector, tab = page) => tab.locator(selector).first().waitFor();

/** Lets requests be refused with this status until the end of the test. */
export const expectRefusal = (status) => expectedStatuses.add(status);

/** Lets the console complain in words that fit this pattern, until the end of the test. */
export const expectProblem = (pattern) => expectedProblems.push(pattern);

/** What axe finds wrong with contrast, labels and the use of a keyboard. */
async function accessibilityViolations() {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  // Every rule runs, but axe spends no time on describing the elements that pass.
  const options = {
    runOnly: ["wcag2a", "wcag2aa"],
    resultTypes: ["violations"],
    iframes: false,
    preload: false,
  };
  const violations = await page.evaluate(
    async (options) => (await window.axe.run(options)).violations,
    options,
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
  { look: "phone", colorScheme: "light", ...PHONE },
  { look: "projector", colorScheme: "dark", ...PROJECTOR },
  { look: "dark", colorScheme: "dark", ...LAPTOP },
  { look: "light", colorScheme: "light", ...LAPTOP },
];

/** These add nothing to the checks, and are only for looking at. */
const OTHER_THEMES = [
  { look: "phone-dark", colorScheme: "dark", ...PHONE },
  { look: "projector-light", colorScheme: "light", ...PROJECTOR },
];

/** Saves a picture of the page if SCREENSHOTS is set. */
export async function screenshot(name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), animations: "disabled" });
}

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
    if (width === LAPTOP.width)
      assert.deepEqual(await accessibilityViolations(), [], `${name} in ${look}`);
    await screenshot(`${name}-${look}`);
  }
}

async function serveFromDisk(route) {
  const path = inRepository(`src/web/site${new URL(route.request().url()).pathname}`);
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

export const pathOf = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

export async function startBrowser() {
  // The shell has Chromium's engine without its windows, and takes a third less processor time.
  browser = await chromium.launch({ executablePath: pathOf("chromium-headless-shell") });
  page = await newPage();
}

/** Starts the server with these flags, and the browser. */
export const startSite = (...flags) => Promise.all([startServer(...flags), startBrowser()]);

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
