// Opens each page once in Firefox.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";

import puppeteer from "puppeteer-core";

import { adapter, addresses, idOf, matchline, scratch, startServer } from "./harness.js";

const bot = (game) => ["matchline", "bot", game, "--level", "random"];
const problems = [];
const matches = {};
let firefox, tab;

before(async () => {
  await startServer("--game", join(import.meta.dirname, "../../examples/games/connect-four"));
  await Promise.all(
    ["ann", "bob"].map((name) => adapter(`pentago --name ${name}`, ...bot("pentago"))),
  );
  await matchline("tournament create cup --game pentago --format knockout");
  await matchline("tournament enter cup ann bob");
  const entrants = ["ann", "bob"].map((name) =>
    adapter(`pentago --name ${name} --tournament cup`, ...bot("pentago")),
  );
  await matchline("tournament start cup");
  await Promise.all(entrants);
  matches.tankode = idOf(await adapter("tankode --vs house --set ticks=200", ...bot("tankode")));
  matches.mafia = idOf(await adapter("mafia --vs house --set rounds=2", ...bot("mafia")));
  matches.folder = idOf(await adapter("connect-four --vs house", "yes", "1"));
  const executablePath = execFileSync("which", ["firefox-esr"], { encoding: "utf8" }).trim();
  firefox = await puppeteer.launch({ browser: "firefox", executablePath });
  tab = await firefox.newPage();
  tab.on("pageerror", (error) => problems.push(error.message));
});

after(() => firefox?.close());

test("every page draws itself in Firefox", async () => {
  const file = join(scratch, "replay.html");
  await matchline(`replay ${matches.tankode} --html ${file}`);
  const pages = [
    ["", ".command"],
    ["games", ".row"],
    ["game/pentago", ".starter"],
    ["matches", ".filters"],
    ["match/1", ".pentago-board"],
    [`match/${matches.tankode}`, ".arena canvas"],
    [`match/${matches.mafia}`, ".person"],
    [`match/${matches.folder}`, ".picture > *"],
    ["ladder", "tbody a"],
    ["player/ann", ".plot"],
    ["tournaments", ".row"],
    ["tournament/cup", ".bracket"],
    ["projector/cup", ".pentago-board"],
    ["play", "main button"],
  ].map(([hash, selector]) => [`http://${addresses.web}/#/${hash}`, selector]);
  for (const [address, selector] of [...pages, [`file://${file}`, ".arena canvas"]]) {
    await tab.goto("about:blank");
    await tab.goto(address);
    await tab
      .waitForSelector(selector, { visible: true })
      .catch(() => assert.fail(`${address} has no ${selector}`));
  }
  assert.deepEqual(problems, []);
});
