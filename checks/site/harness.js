// A server and a headless Chromium for one file of tests. Set SCREENSHOTS to a folder to keep a picture of every page.
// Set SITE_FROM_DISK to try changes to the site without building the server again.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach } from "node:test";
import { promisify } from "node:util";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const scratch = mkdtempSync(join(tmpdir(), "matchline-"));
const env = {
  ...process.env,
  PATH: `${resolve(import.meta.dirname, "../../target/debug")}:${process.env.PATH}`,
  MATCHLINE_DATA: join(scratch, "data"),
  MATCHLINE_CONFIG_DIR: scratch,
};
export const MARKUP = "</script><img/src=x>";
export const addresses = {};
const problems = [];
let server, browser, webPort;
export let page;

export const run = async (...words) =>
  (await promisify(execFile)(words[0], words.slice(1), { env, timeout: 60_000 })).stdout;
export const matchline = (line) => run("matchline", ...line.split(" "));
export const adapter = (line, ...bot) =>
  run("matchline-adapter", "--server", addresses.lobby, ...line.split(" "), "--", ...bot);
export const idOf = (result) => result.match(/^match=(\d+)/)[1];
export const api = async (path) => (await fetch(`http://${addresses.web}/api/${path}`)).json();
export const visit = (hash) => page.goto(`http://${addresses.web}/#/${hash}`);
export const newPage = async (options) => watch(await browser.newContext(options)).newPage();
/** As long as a name may be. */
export const longName = (stem) => stem.padEnd(31, "-Wm");
export const see = (selector) => page.locator(selector).first().waitFor();

/** What axe finds wrong with contrast, labels and the use of a keyboard. */
async function barriers() {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ runOnly: ["wcag2a", "wcag2aa"], iframes: false, preload: false }),
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map((node) => `${id}: ${node.html} ${node.any[0]?.message}`),
  );
}

/** Also checks that the page fits a phone, and can be read in light and dark. */
export async function photograph(name) {
  for (const [look, colorScheme, width, height] of [
    ["phone", "light", 390, 844],
    ["projector", "dark", 1920, 1080],
    ["dark", "dark", 1280, 800],
    ["light", "light", 1280, 800],
  ]) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    assert.ok(
      (await page.evaluate(() => document.documentElement.scrollWidth)) <= width,
      `${name} is too wide for ${look}`,
    );
    if (width === 1280) assert.deepEqual(await barriers(), [], `${name} in ${look}`);
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: join(process.env.SCREENSHOTS, `${name}-${look}.png`),
        animations: "disabled",
      });
  }
}

/** The browser comes through here, so that the site keeps its address when the server starts again on other ports. */
const relay = createServer((visitor) => {
  const site = connect(webPort, "127.0.0.1");
  visitor.on("error", () => site.destroy()).pipe(site);
  site.on("error", () => visitor.destroy()).pipe(visitor);
}).unref();

export async function startServer(...flags) {
  if (!relay.listening) await once(relay.listen(0, "127.0.0.1"), "listening");
  server = spawn("matchline", ["serve", "--port", "0", ...flags], {
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  for await (const line of createInterface(server.stdout)) {
    const [, listener, address] = line.split(" ");
    if (line === "ready") return;
    if (listener === "web") webPort = address.split(":")[1];
    addresses[listener] = listener === "web" ? `127.0.0.1:${relay.address().port}` : address;
  }
  assert.fail("the server did not start");
}

export async function stopServer(signal) {
  if (server.kill(signal)) await once(server, "exit");
}

/** The server stands still while `during` runs. */
export async function freezeServer(during) {
  server.kill("SIGSTOP");
  try {
    await during();
  } finally {
    server.kill("SIGCONT");
  }
}

async function serveFromDisk(route) {
  const path = resolve(
    import.meta.dirname,
    `../../src/web/site${new URL(route.request().url()).pathname}`,
  );
  await (existsSync(path) ? route.fulfill({ path }) : route.continue());
}

/** Notes errors in scripts, and requests to other hosts. A failed request is what an outage looks like. */
function watch(context) {
  context.on("weberror", (error) => problems.push(error.error().message));
  context.on("console", (message) => {
    const isFailedRequest = /status of 40[04]|net::ERR_|^WebSocket connection/.test(message.text());
    if (message.type() === "error" && !isFailedRequest) problems.push(message.text());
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

afterEach(() => assert.deepEqual(problems.splice(0), []));

after(async () => {
  await browser?.close();
  await stopServer("SIGKILL");
  rmSync(scratch, { recursive: true });
});
