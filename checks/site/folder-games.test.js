// Drives the site with games from folders.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";

import {
  adapter,
  addresses,
  api,
  checkAppearance,
  fetchApi,
  htmlReplay,
  idOf,
  MARKUP,
  matchline,
  page,
  run,
  scratch,
  see,
  startServer,
  startSite,
  stopServer,
  visit,
} from "./harness.js";
import { count, download, openFile, openReplay, viewerFrame } from "./page-steps.js";
import { terminalWith } from "./play-steps.js";

const fixtures = join(import.meta.dirname, "games");
const [stones, unruly, drawn] = ["stones", "unruly", "drawn"].map((name) => join(scratch, name));
const playHouse = async (line) => idOf(await adapter(`${line} --vs house`, "yes", "go"));
const stonesBot = ["python3", join(stones, "bot.py")];
const seePicture = () =>
  page.waitForFunction(() => document.querySelector(".picture img").naturalWidth > 0);
let drawnMatch;

before(async () => {
  await matchline(`game new ${stones}`);
  cpSync(join(fixtures, "unruly"), unruly, { recursive: true });
  writeFileSync(join(unruly, ".hidden"), "not for entrants");
  symlinkSync(join(stones, "bot.py"), join(unruly, "link.py"));
  cpSync(join(fixtures, "unruly"), drawn, { recursive: true });
  cpSync(join(fixtures, "viewer.html"), join(drawn, "viewer.html"));
  // "live" is also a query parameter and a CSS class. A game of that name must not clash with them.
  const manifest = join(drawn, "game.toml");
  const renamed = readFileSync(manifest, "utf8").replace(/^name = .*/m, 'name = "live"');
  writeFileSync(manifest, renamed.replace("download = true", ""));
  await startSite("--game", stones, "--game", unruly, "--game", drawn);
  page.on("requestfinished", (request) =>
    assert.doesNotMatch(request.url(), /must-not-be-fetched/),
  );
});

test("a new game is on the home page, and has a page of its own", async () => {
  await visit("");
  await page.selectOption("[aria-label=Game]", "stones");
  await see('.command:has-text("matchline-adapter.py stones --forever")');
  await checkAppearance("folder-home");
  await page.click('.top a:text("Games")');
  await see(`.row:has-text("<img src=x> is its summary")`);
  await checkAppearance("games");
  await page.click('.row:has-text("Stones")');
  await see('.readme h3:text("Lines")');
  await see('.settings [data-key=most] td:text-is("3")');
  await see('small:has-text("practice stones")');
  await see('a:text("Download the game")');
  await checkAppearance("game");
  await visit("game/live");
  await see('.readme strong:text("bold")');
  assert.equal(await page.getByText("Download the game").count(), 0);
  await visit("game/pentago");
  await see('.illustrated :text("Turn a quadrant")');
  await checkAppearance("built-in-game");
});

test("a README is formatted, and can neither run nor fetch anything", async () => {
  await visit("game/constructor");
  await see('.readme strong:text("bold")');
  await see('.readme td:has-text("<b>on</b>")');
  await see('.readme pre:has-text("<script>")');
  assert.deepEqual(
    await page.locator(".readme a").evaluateAll((links) => links.map((link) => link.href)),
    ["https://example.invalid/"],
  );
  assert.equal(await count("main img, main script"), 0);
  await checkAppearance("readme");
});

test("only a folder that allows it is offered, without hidden files or links", async () => {
  const archive = await download("Download the game");
  assert.equal(archive.suggestedFilename(), "constructor.tar.gz");
  const listing = await run("tar", "-tzf", await archive.path());
  assert.equal(listing, "constructor/game.toml\nconstructor/README.md\nconstructor/unruly.py\n");
  for (const path of [
    "live/archive",
    "pentago/archive",
    "stones/viewer",
    "nothing",
    "..%2Fdata/archive",
  ]) {
    assert.equal((await fetchApi(`games/${path}`)).status, 404, path);
  }
});

test("a live match keeps its picture and its secrets, and referees' markup stays text", async () => {
  await visit("");
  const players = ["ann", "bob"].map((name) =>
    terminalWith(`login ${name}\nplay constructor room=r`),
  );
  const both = (lines) => players.forEach((player) => player.type(lines));
  await page.click(".row:has(.badge.live)");
  await see(`.story p:has-text("${MARKUP}")`);
  await seePicture();
  both("go");
  await see('.story p:text("only a story")');
  assert.ok(await page.isVisible(".picture img"));
  assert.equal(await count(".secret"), 0);
  await checkAppearance("generic-live");
  both("go\ngo");
  await see('.story .secret:has-text("the ace is up a sleeve")');
  for (const player of players) player.socket.end();
  await page.keyboard.press("End");
  await see('.badge.role:text("<b>")');
  assert.deepEqual(JSON.parse(await page.textContent(".picture pre")), { word: MARKUP });
  await checkAppearance("generic-ended");
  await page.fill("[type=range]", "3");
  await see('.picture :text("This picture cannot be shown")');
  await page.fill("[type=range]", "2");
  assert.equal(await page.textContent(".picture pre"), MARKUP);
  assert.equal(await count("main img"), 1);
  assert.equal(await count("main script, main circle"), 0);
  assert.notEqual(await page.title(), "ran");
});

test("a viewer.html is sent each data, in a frame with no origin and no network", async () => {
  drawnMatch = await playHouse("live");
  await visit("matches?game=live");
  await page.click(`.row[href="#/match/${drawnMatch}"]`);
  await see(".picture");
  await page.keyboard.press("End");
  await viewerFrame().getByText(MARKUP).waitFor();
  assert.equal(
    await viewerFrame()
      .locator("p")
      .evaluate(() => origin),
    "null",
  );
  await checkAppearance("own-viewer");
  const alone = await page.context().browser().newPage();
  await alone.goto(`http://${addresses.web}/api/games/live/viewer`);
  assert.equal(await alone.evaluate(() => origin), "null");
  const refused = alone.waitForEvent("console", (message) =>
    message.text().includes("Content Security Policy"),
  );
  await assert.rejects(alone.evaluate(() => fetch("/healthz", { mode: "no-cors" })));
  await refused;
  await alone.close();
});

test("large frames come in pages of bounded size, and all arrive", async () => {
  const id = await playHouse("constructor --set show=large");
  const lengths = [];
  for (let from = 0; from < 7; from += lengths.at(-1)) {
    const { frames, total } = await api(`matches/${id}/frames?from=${from}`);
    assert.equal(total, 7);
    assert.ok(frames.length > 0);
    lengths.push(frames.length);
  }
  assert.deepEqual(lengths, [3, 1, 1, 2]);
  await visit(`match/${id}?at=5`);
  await see('.picture pre:text("large 5")');
  await page.fill("[type=range]", "4");
  await see('.picture pre:text("large 4")');
});

test("a folder game has a ladder, players' pages and a projector", async () => {
  const both = (line) =>
    Promise.all(
      ["alder", "birch"].map((name) => adapter(`stones --name ${name} ${line}`, ...stonesBot)),
    );
  await both("--games 1");
  await visit("ladder");
  await page.click('.tabs a:text("Stones")');
  await page.click('td a:text("alder")');
  await see('h2:text("Stones")');
  await matchline("tournament create cup --game stones --format round-robin --games 2");
  const entrants = both("--tournament cup");
  await visit("tournament/cup");
  await see('h1:text("cup")');
  await see("tbody tr:nth-child(2)");
  await matchline("tournament start cup");
  await entrants;
  await visit("projector/cup");
  await see('.picture pre:has-text("o o o")');
  await see('.story p:has-text("takes")');
  await checkAppearance("folder-projector");
});

test("a broken referee's matches and tournament say so, without its stderr", async () => {
  await matchline(
    "tournament create broken --game constructor --format round-robin --set show=crash",
  );
  const entrants = Promise.allSettled(
    ["alder", "birch"].map((name) =>
      adapter(`constructor --name ${name} --tournament broken`, "yes", "go"),
    ),
  );
  await visit("tournament/broken");
  await see('h1:text("broken")');
  await see("tbody tr:nth-child(2)");
  await matchline("tournament start broken");
  await see(".badge.stalled");
  await see('.notice:has-text("referee-error")');
  await checkAppearance("stalled");
  const [{ match: id }] = (await api("matches?tournament=broken")).matches;
  await visit(`match/${id}`);
  await see(".eyebrow .badge.aborted");
  await see('.result:has-text("Aborted, with no result: the referee")');
  await checkAppearance("aborted");
  assert.match(await matchline(`replay ${id}`), /for the organiser alone/);
  const file = await htmlReplay(id);
  const answers = [readFileSync(file, "utf8")];
  for (const path of [
    "overview",
    "matches",
    `matches/${id}`,
    `matches/${id}/frames`,
    "tournaments/broken",
  ]) {
    answers.push(await (await fetchApi(path)).text());
  }
  for (const text of answers)
    assert.ok(!text.includes("for the organiser alone") && !text.includes(scratch));
  await openFile(file);
  await see(".eyebrow .badge.aborted");
  await matchline("tournament cancel broken");
  await entrants;
});

test("one-file replays show svg, and carry the game's viewer", async () => {
  const file = join(scratch, "local.html");
  await matchline(`play ${unruly} ann house bob house --html ${file}`);
  await openFile(file, "#0");
  await seePicture();
  await openReplay(drawnMatch, "#4");
  const drawing = viewerFrame().getByText(MARKUP);
  await drawing.waitFor();
  assert.deepEqual(await drawing.evaluate((line) => [origin, getComputedStyle(line).color]), [
    "null",
    "rgb(0, 128, 128)",
  ]);
});

test("matches and tournaments are shown after their game's folder is gone", async () => {
  await matchline("tournament create orphan --game live --format swiss");
  await stopServer("SIGTERM");
  rmSync(drawn, { recursive: true });
  await startServer();
  await visit(`match/${drawnMatch}?at=4`);
  await see('.picture pre:has-text("word")');
  await visit("game/live");
  await see('.empty:has-text("no longer has the game")');
  await visit("tournament/orphan");
  await see(".badge.unplayable");
  await see('.notice:has-text("there is no game")');
  assert.equal(await count(".command"), 0);
  await checkAppearance("unplayable");
  await openReplay(drawnMatch, "#4");
  await see('.picture pre:has-text("word")');
});
