// Drives the site with the built-in games.

import assert from "node:assert/strict";
import { join } from "node:path";
import { before, test } from "node:test";

import {
  adapter,
  addresses,
  checkAppearance,
  houseBot,
  idOf,
  inRepository,
  MARKUP,
  matchline,
  page,
  run,
  scratch,
  see,
  startSite,
  visit,
  writeScratch,
} from "./harness.js";
import { count, openFile, openReplay, seeCaption } from "./page-steps.js";
import { terminalWith } from "./play-steps.js";

const NAMES = ["alder", "birch", "cedar", "elm", "hazel", "larch"];
const house = (game, level) => [...houseBot(game, level), "--seed", "1"];

async function playTournament(name, format) {
  await matchline(`tournament create ${name} --game pentago --format ${format} --games 2`);
  const entrants = NAMES.map((entrant) =>
    adapter(
      `pentago --name ${entrant} --tournament ${name}`,
      "python3",
      inRepository("examples/pentago.py"),
    ),
  );
  await visit(`tournament/${name}`);
  await see(`h1:text("${name}")`);
  await see(`tbody tr:nth-child(${NAMES.length})`);
  await matchline(`tournament start ${name}`);
  await Promise.all(entrants);
  await see(".badge.finished");
}

before(() => startSite());

test("a new server says what to do on every page", async () => {
  for (const [hash, text] of [
    ["matches", "No matches yet"],
    ["ladder", "Nobody is rated"],
    ["tournaments", "No tournament yet"],
    ["match/9", "There is no match 9"],
    ["", "No match is being played"],
  ]) {
    await visit(hash);
    await see(`.empty:has-text("${text}")`);
  }
  await see(`.command:has-text("#/join/${addresses.tls.split(":")[1]}/")`);
  await checkAppearance("empty");
});

test("a live match appears by itself and follows the moves", async () => {
  writeScratch("data/downloads/matchline-adapter", "binary");
  const player = terminalWith("login ann\nplay pentago vs=house-random");
  await see('a[href="downloads/matchline-adapter"]');
  await page.click(".row:has(.badge.live)");
  await see(".pentago-board");
  player.type("1 1 0 0");
  await see(".pentago-board .stone.x");
  player.socket.end(`${MARKUP}\n`);
  await see(`.result:has-text("${MARKUP}")`);
  assert.equal(await count("main img"), 0);
});

test("Pentago steps by key, links to a moment and marks the winning row", async () => {
  const id = idOf(
    await adapter("pentago --name alder --vs house --set seed=2", ...house("pentago", "random")),
  );
  await visit(`match/${id}?at=3`);
  await see('output:text("Move 3")');
  await page.keyboard.press("ArrowRight");
  assert.equal(await count(".pentago-board .stone"), 4);
  assert.ok(page.url().endsWith("?at=4"));
  await page.keyboard.press("End");
  assert.ok((await count(".stone.five")) >= 5);
  await checkAppearance("pentago");
});

test("Tankode plays, scrubs, and shows a chosen tank's lines", async () => {
  const tank = (name, ...bot) =>
    adapter(
      `tankode --name ${name} --room r --set seats=4 --set seed=3 --set arena=pillars --set ticks=2000`,
      ...bot,
    );
  const steady = [
    "sh",
    "-c",
    'echo drifter blue2 cyan4 cyan8 white cyan7 cyan; yes "+ + 0 1/100 1/2"',
  ];
  const results = await Promise.all([
    tank("alder", ...house("tankode", "strong")),
    tank("birch", ...steady),
    tank("cedar", ...house("tankode", "random")),
    tank("elm", "python3", inRepository("examples/tankode.py")),
  ]);
  await visit(`match/${idOf(results[0])}`);
  await page.waitForFunction(() => document.querySelector("[type=range]")?.value > 30);
  await page.fill("[type=range]", "400");
  await page.click('.crew:has-text("birch")');
  await seeCaption("Tick 401");
  assert.equal(await page.textContent(".sent"), "+ + 0 1/100 1/2");
  assert.match(await page.textContent(".got"), /^\d+\/\d+ \d+\/\d+ \S+ \S+$/);
  await checkAppearance("tankode");
});

test("Mafia keeps its roles until the switch is thrown", async () => {
  const players = NAMES.map((name) =>
    adapter(
      `mafia --name ${name} --room m --set seed=1 --set rounds=8`,
      ...house("mafia", "strong"),
    ),
  );
  await visit(`match/${idOf((await Promise.all(players))[0])}?at=0`);
  await see(".person");
  assert.equal(await count(".badge.mafia, .secret"), 0);
  await page.check("[role=switch]");
  assert.equal(await count(".person .badge.mafia"), 2);
  while ((await count(".votes .avatar")) < 3) await page.click("button.forward");
  await checkAppearance("mafia");
  await page.waitForFunction(() => document.activeElement === document.body);
  await page.keyboard.press("Space");
  await page.waitForFunction(
    (start) => document.querySelector("[type=range]").value > start + 1,
    Number(await page.inputValue("[type=range]")),
  );
});

test("the largest town fits the screen", async () => {
  await visit(
    `match/${idOf(await adapter("mafia --vs house --set seats=24 --set rounds=2", ...house("mafia", "strong")))}?at=6`,
  );
  await see(".crowd");
  await checkAppearance("crowd");
  assert.ok((await page.locator(".town").boundingBox()).height < 700);
});

test("the ladder leads to a player's history and opponents", async () => {
  await Promise.all(
    NAMES.slice(0, 2).map((name, index) =>
      adapter(
        `pentago --name ${name} --games 12`,
        ...house("pentago", index ? "random" : "strong"),
      ),
    ),
  );
  await visit("ladder/pentago");
  await see("tbody tr");
  await checkAppearance("ladder");
  await page.click("tbody a");
  await see('h1:has-text("alder")');
  assert.equal((await page.getAttribute(".plot polyline", "points")).split(" ").length, 12);
  await see('td a:text("birch")');
  await checkAppearance("player");
});

test("display names stand beside names, as text", async () => {
  const list = writeScratch("class.csv", `name,display name\nalder,José ${MARKUP}\n`);
  await matchline(`player import ${list} --tokens ${join(scratch, "tokens.csv")}`);
  await matchline("player display-names public");
  for (const hash of ["ladder/pentago", "player/alder", "matches?game=pentago"]) {
    await visit(hash);
    await see(`.display-name:has-text("José ${MARKUP}")`);
    assert.equal(await count("main img"), 0);
  }
});

test("tournaments have a crosstable or a bracket, and a projector that moves on", async () => {
  await playTournament("league", "round-robin");
  assert.equal(await count(".cross a.mark"), 60);
  await checkAppearance("crosstable");
  await playTournament("cup", "knockout");
  assert.equal(await count(".bracket .tie:not(.open)"), 7);
  assert.equal(await count(".bracket .through"), 7);
  await page.locator(".bracket").scrollIntoViewIfNeeded();
  await checkAppearance("bracket");
  await visit("");
  await see('.row:has-text("league")');
  await checkAppearance("home");
  await visit("projector/league");
  await see(".pentago-board");
  await page.keyboard.press("End");
  const first = await page.textContent(".show .eyebrow");
  await checkAppearance("projector");
  await page.waitForFunction(
    (first) => document.querySelector(".show .eyebrow").textContent !== first,
    first,
  );
});

test("a one-file replay needs no server and keeps markup as text", async () => {
  const local = join(scratch, "local.html");
  await openReplay(1, "#2");
  await see(`.result:has-text("${MARKUP}")`);
  assert.equal(await count(".pentago-board .stone"), 2);
  await run(
    "matchline",
    "play",
    "tankode",
    "-t",
    "1",
    "--html",
    local,
    "house",
    `echo '${MARKUP} red red red red red red'; yes '0 0 0 0 0'`,
  );
  await openFile(local);
  await see(`.crew small:has-text("${MARKUP}")`);
  assert.equal(await count("img"), 0);
});
