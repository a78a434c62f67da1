// Opens each page once in Firefox.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import puppeteer from "puppeteer-core";

import {
  adapter,
  addresses,
  createTournament,
  houseBot,
  htmlReplay,
  idOf,
  inRepository,
  matchline,
  pathOf,
  startServer,
} from "./harness.js";

const problems = [];
const matches = {};
let firefox, tab;

before(async () => {
  await startServer("--game", inRepository("examples/games/connect-four"));
  await Promise.all(
    ["ann", "bob"].map((name) => adapter(`pentago --name ${name}`, ...houseBot("pentago"))),
  );
  await createTournament("cup", "--game pentago --format knockout", ["ann", "bob"]);
  const entrants = ["ann", "bob"].map((name) =>
    adapter(`pentago --name ${name} --tournament cup`, ...houseBot("pentago")),
  );
  await matchline("tournament start cup");
  await Promise.all(entrants);
  matches.tankode = idOf(
    await adapter("tankode --vs house --set ticks=200", ...houseBot("tankode")),
  );
  matches.mafia = idOf(await adapter("mafia --vs house --set rounds=2", ...houseBot("mafia")));
  matches.folder = idOf(await adapter("connect-four --vs house", "yes", "1"));
  firefox = await puppeteer.launch({ browser: "firefox", executablePath: pathOf("firefox-esr") });
  tab = await firefox.newPage();
  tab.on("pageerror", (error) => problems.push(error.message));
});

after(() => firefox?.close());

test("every page draws itself in Firefox", async () => {
  const file = await htmlReplay(matches.tankode);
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
