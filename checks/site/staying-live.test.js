// Pages stay current through restarts and freezes, and keep the visitor's place.

import assert from "node:assert/strict";
import { before, test } from "node:test";

import {
  adapter,
  addresses,
  checkAppearance,
  configFlags,
  freezeServer,
  houseBot,
  LAPTOP,
  longName,
  matchline,
  page,
  PHONE,
  restartServer,
  see,
  startServer,
  startSite,
  stopServer,
  visit,
} from "./harness.js";
import { count, seeNoOutage, texts } from "./page-steps.js";

const [ANN, BOB] = ["ann", "bob"].map(longName);
const practise = (games) =>
  adapter(`pentago --name ${ANN} --vs house-random --games ${games}`, ...houseBot("pentago"));
const rows = () => page.locator("main .row");

/** Plays a rated match, which `loser` loses by a bad reply. */
const playRated = (winner = ANN, loser = BOB) =>
  Promise.all([
    adapter(`pentago --name ${winner}`, ...houseBot("pentago")),
    adapter(`pentago --name ${loser}`, "yes", "nonsense").catch(() => {}),
  ]);

before(() => startSite());

test("a page about something that does not exist yet fills when it does", async () => {
  await visit(`player/${ANN}`);
  await see('.empty:has-text("No player has registered")');
  await playRated();
  await see(`h1:has-text("${ANN}")`);
});

test("every list follows the server", async () => {
  for (const hash of ["", "matches", `player/${ANN}`]) {
    await visit(hash);
    await see("main .row");
    const [id] = (await practise(1)).match(/\d+/);
    await see(`a[href="#/match/${id}"]`);
  }
  await visit("tournaments");
  await see(".empty");
  await matchline(`tournament create ${longName("cup")} --game pentago --format swiss`);
  await see('.row:has-text("cup")');
  await checkAppearance("tournaments");
});

test("a figure on a player's page leads to its matches", async () => {
  await visit(`player/${BOB}`);
  await see(".plot");
  await checkAppearance("player-long");
  for (const figure of [
    '.spread [aria-label="loss: 1"]',
    'td [aria-label="loss: 1"]',
    'a:text("1 × bad-reply")',
  ]) {
    await page.click(figure);
    await see(".filters");
    assert.deepEqual(await rows().evaluateAll((links) => links.map((link) => link.hash)), [
      "#/match/1",
    ]);
    await page.goBack();
  }
});

test("filters narrow the list, explain a mistake, and survive a reload", async () => {
  await visit("matches?game=pentago");
  await page.selectOption('[aria-label="Result"]', "win");
  await see('.empty:has-text("name the player too")');
  await page.fill("[name=player]", ` ${ANN.toUpperCase()} `);
  await page.fill("[name=opponent]", BOB);
  await page.keyboard.press("Enter");
  await page.waitForFunction(
    () => document.querySelectorAll("main .row").length === 1 && location.hash.includes("opponent"),
  );
  await page.reload();
  await see(`.row:has-text("${BOB}: bad-reply")`);
  assert.equal(await rows().count(), 1);
  assert.equal(await page.inputValue('[aria-label="Game"]'), "pentago");
  await checkAppearance("matches-long");
  await page.fill("[name=until]", "2020-01-01");
  await see('.empty:has-text("No such match")');
});

test("a refresh keeps the focus and what is being typed, and Back returns to the row", async () => {
  await practise(45);
  await visit("matches");
  await page.click('button:text("Show more")');
  await rows().nth(39).waitFor();
  await page.locator("[name=player]").pressSequentially("an");
  const [newest] = (await practise(1)).match(/\d+/);
  await see(`a[href="#/match/${newest}"]`);
  assert.equal(await page.evaluate(() => document.activeElement.value), "an");
  await page.fill("[name=player]", "");
  const row = page.locator(`a[href="${await rows().nth(30).getAttribute("href")}"]`);
  await row.scrollIntoViewIfNeeded();
  const { y } = await row.boundingBox();
  await row.click();
  await see(".pentago-board");
  await practise(3);
  await page.goBack();
  await row.waitFor();
  assert.equal(await rows().count(), 40);
  assert.ok(Math.abs((await row.boundingBox()).y - y) < 2);
  assert.ok(await row.evaluate((link) => link === document.activeElement));
});

test("a long ladder that moves has each player once", async () => {
  for (let pair = 0; pair < 26; pair++) await playRated(`w${pair}`, `l${pair}`);
  await visit("ladder/pentago");
  await see("tbody tr:nth-child(50)");
  for (let again = 0; again < 3; again++) await playRated("l25", "w0");
  await page.click('button:text("Show more")');
  await see("tbody tr:nth-child(54)");
  assert.equal(new Set(await texts("tbody a")).size, 54);
  await playRated("newcomer", BOB);
  await see('tbody a:text("newcomer")');
  await checkAppearance("ladder-long");
  await page.setViewportSize(PHONE);
  assert.ok(
    await page.$eval(".scroll", (table) => table.scrollWidth <= table.clientWidth),
    "a phone shows the losses",
  );
  await page.setViewportSize(LAPTOP);
});

test("a notice stands over the old data while the server is gone, on every page", async () => {
  const cup = longName("cup");
  for (const hash of [
    "",
    "games",
    "game/mafia",
    "matches",
    "ladder",
    `player/${ANN}`,
    "tournaments",
    `tournament/${cup}`,
  ]) {
    await visit(hash);
    await page.reload();
    await see("main h1");
    const title = await page.textContent("main h1");
    await stopServer("SIGKILL");
    await see('.outage:has-text("out of reach")');
    assert.equal(await page.textContent("main h1"), title);
    await startServer();
    await seeNoOutage();
  }
});

test("a frozen server is noticed, and so is its thaw", async () => {
  await visit("ladder");
  await see("tbody tr");
  await freezeServer(async () => {
    await see('.outage:has-text("not answering")');
    assert.equal(await count("tbody tr"), 50);
    await checkAppearance("outage");
  });
  await seeNoOutage();
});

test("eight home tabs do not hang the site", async () => {
  const tabs = [];
  while (tabs.length < 8) {
    tabs.push(await page.context().newPage());
    await tabs.at(-1).goto(`http://${addresses.web}/`);
    await tabs.at(-1).locator("main .row").first().waitFor();
  }
  assert.ok(await tabs[0].evaluate(async () => (await fetch("api/games")).ok));
  for (const tab of tabs) await tab.close();
});

test("with no port for the adapter, the home page says so", async () => {
  await visit("");
  await restartServer("SIGKILL", ...configFlags('[listen]\noff = ["lobby", "tls"]\n'));
  await see('p:has-text("lobby turned off")');
  assert.doesNotMatch(await page.textContent("main"), /undefined|Play in the browser/);
  await visit("play");
  await see('.empty:has-text("turned play in the browser off")');
});
