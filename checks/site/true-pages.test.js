// What a page says is true, and leads to where the visitor wants to go.

import assert from "node:assert/strict";
import { before, test } from "node:test";

import {
  adapter,
  api,
  checkAppearance,
  configFlags,
  houseBot,
  idOf,
  matchline,
  page,
  PHONE,
  see,
  startSite,
  visit,
} from "./harness.js";
import { count, seeCaption, texts } from "./page-steps.js";
import { GREETING, press, seeText, startMatch } from "./play-steps.js";

before(() => startSite(...configFlags("[games.pentago]\ntime = 5000\n")));

test("a new server's home page opens on an exhibition, which moves and can be paused", async () => {
  await visit("");
  await seeText("an exhibition by house bots");
  const picture = () => page.$eval(".showcase canvas", (canvas) => canvas.toDataURL());
  const first = await picture();
  while ((await picture()) === first);
  await seeText("Nobody is rated in this season yet");
  await seeText("None is announced");
  await press("Pause");
  await checkAppearance("home-new");
  assert.equal((await api("matches")).matches.length, 0, "an exhibition is no match");
});

test("a game's page has pictures, and the settings of this server's queue", async () => {
  await visit("game/mafia");
  await see(".messages");
  const listed = [...(await api("games/mafia")).help.matchAll(/^ +say \d+ +(?:NAME +)?(.*)/gm)];
  assert.deepEqual(
    await texts(".messages li"),
    listed.map(([, text]) => text.replace("NAME", "…")),
  );
  for (const game of ["mafia", "tankode", "pentago"]) {
    await visit(`game/${game}`);
    await see(`h1:text("${game}")`);
    await see(".showcase .stage");
    assert.equal(await count(".illustrated svg"), 3);
    assert.doesNotMatch(await page.innerText("main"), /time=|Settings:|Try it: practice/);
    await checkAppearance(`rules-${game}`);
  }
  assert.deepEqual(await texts(".settings th"), ["Setting", "Public queue", "Elsewhere"]);
  assert.deepEqual(await texts('.settings [data-key="time"] td:not(:first-child)'), [
    "5 s",
    "60 s",
  ]);
});

test("the home page then shows a real match, the leaders and the next event", async () => {
  await Promise.all([
    adapter("pentago --name ann", "matchline", "bot", "pentago"),
    adapter("pentago --name bob", ...houseBot("pentago")),
  ]);
  await matchline("tournament create later --game pentago --format swiss --start-at 3h");
  await matchline("tournament create sooner --game pentago --format swiss --start-at 2h");
  for (let week = 1; week <= 8; week += 1)
    await matchline(`tournament create week${week} --game pentago --format swiss`);
  await visit("");
  await see('.showcase:has(.stone) a[href="#/match/1"]');
  assert.deepEqual(await texts(".leaders a"), ["ann", "bob"]);
  await see('[data-key="Next event"] .event:text-is("sooner")');
  await checkAppearance("home-playing");
});

test("a player keeps her opponents into a new season", async () => {
  await matchline("season start");
  await visit("player/ann");
  await seeText("Not rated this season");
  await see('td a[href="#/player/bob"]');
  assert.doesNotMatch(await page.textContent("main"), /Not rated yet/);
  await page.getByText("The ladder of season 1").click();
  await see('tbody a:text("ann")');
});

test("a mistyped name in a filter is called that", async () => {
  for (const [filter, text] of [
    ["player=anne&result=loss", "No player has registered the name anne"],
    ["player=ann&opponent=bobb&result=loss", "No player has registered the name bobb"],
    ["tournament=soner", "There is no tournament soner"],
    ["player=ann&opponent=bob&result=loss", "No such match"],
  ]) {
    await visit(`matches?${filter}`);
    await see(`.empty:has-text("${text}")`);
  }
});

test("a guest's name does not link to whoever registers it later", async () => {
  const seat = await startMatch("zoe", "pentago vs=house-random");
  const { id } = seat;
  seat.type("@resign\n@quit");
  await seat.read(/^@bye/);
  const later = idOf(await adapter("pentago --name zoe --vs house-random", ...houseBot("pentago")));
  for (const [match, links] of [
    [id, 0],
    [later, 2],
  ]) {
    await visit(`match/${match}`);
    await see(`.eyebrow:has-text("match ${match} ")`);
    assert.equal(await count('a[href="#/player/zoe"]'), links);
  }
});

test("a bot that crashes against house tanks has lost, and they differ in colour", async () => {
  const seat = await startMatch("crasher", "tankode vs=house seats=6 seed=1");
  const { id } = seat;
  seat.type(`${GREETING}0 0 0 0 0\n@hangup`);
  assert.match(await seat.read(/^@end/), /result=loss reason=abandoned/);
  seat.close();
  await visit(`match/${id}`);
  await see('.result:has-text("crasher lost.")');
  assert.doesNotMatch(await page.textContent(".heading"), /aborted|no result/i);
  await see(".swatch");
  const colours = await page.$$eval(".swatch", (all) => all.map((it) => it.style.borderColor));
  assert.equal(new Set(colours).size, 6);
  await visit("matches");
  assert.doesNotMatch(await page.textContent(`.row[data-key="${id}"]`), /aborted/);
});

test("a link into a live battle shows its moment, and Play takes it out of the address", async () => {
  const settings = "time=600000 idle=0 charge=0 field=60x60 start=5,5,0;55,55,0";
  const seat = await startMatch("slow", `tankode vs=house-random ${settings}`);
  const { id } = seat;
  seat.send(GREETING);
  for (let tick = 1; tick <= 3000; tick++) {
    await seat.read(/^\d+\/\d+ /);
    seat.type("0 0 0 1/7 0");
  }
  await visit(`match/${id}?at=99`);
  await seeCaption("Tick 100 ");
  await see(".badge.live");
  await page.keyboard.press("Space");
  await page.waitForURL((url) => !url.hash.includes("at="));
  await page.locator("output", { hasText: /Tick [2-9]\d\d / }).waitFor();
  await page.keyboard.press("End");
  await seeCaption("Tick 3001 ");
  assert.match(page.url(), /at=3000$/);
  seat.close();
});

test("a death's mark lands on the tank's last lines, and its transcript opens at a tick", async () => {
  const battle = "tankode --name prey --vs house --set seed=1 --set arena=plaza";
  const id = idOf(await adapter(battle, ...houseBot("tankode"), "--seed", "1"));
  const [exit] = (await api(`matches/${id}/frames`)).exits;
  assert.ok(exit.seat === 0 && exit.frame > 400, JSON.stringify(exit));
  await visit(`match/${id}`);
  await page.click(".at-exit");
  await seeCaption(`Tick ${exit.frame} `);
  assert.match(await page.textContent(".got"), /^[1-9]\d*\/\d+ /);
  await page.locator(".sent", { hasText: /^-?\d/ }).waitFor();

  await page.fill("[type=range]", "199");
  await seeCaption("Tick 200 ");
  const shown = [await page.textContent(".got"), await page.textContent(".sent")];
  await press("All its lines");
  await see(".is-marked");
  assert.deepEqual(await texts(".is-marked pre"), shown);
  assert.deepEqual(await texts(".is-marked .moment"), ["tick 200", "tick 200"]);
  await checkAppearance("transcript-at-tick");
  await page.getByLabel("Tick").fill("5");
  await press("Find");
  const log = await page.locator(".exchanges").boundingBox();
  const row = await page.locator('.is-marked:has-text("tick 5")').first().boundingBox();
  assert.ok(row.y >= log.y && row.y + row.height <= log.y + log.height);
  await page.locator(".is-marked .moment").first().click();
  await seeCaption("Tick 5 ");
});

test("a row with 24 names stays short on a phone", async () => {
  const town = "mafia --name crowd --vs house-random --set seats=24 --set rounds=1";
  const id = idOf(await adapter(town, ...houseBot("mafia")));
  await page.setViewportSize(PHONE);
  await visit("matches?player=crowd");
  const row = page.locator(`.row[data-key="${id}"]`);
  assert.match(await row.textContent(), /^mafiacrowd, .* and 21 more/);
  assert.ok((await row.boundingBox()).height < 130);
});
