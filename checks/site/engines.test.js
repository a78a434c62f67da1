// Drives the site with games that bring their own viewers: one with an engine, and Kaggle's.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";

import {
  adapter,
  addresses,
  checkAppearance,
  expectProblem,
  idOf,
  inRepository,
  page,
  run,
  scratch,
  see,
  startSite,
  visit,
  writeScratch,
} from "./harness.js";
import { count, download, openReplay, texts, viewerFrame } from "./page-steps.js";

const kaggle = join(scratch, "kaggle");
const rude = join(scratch, "rude");

before(async () => {
  cpSync(inRepository("protocol-tests/engines/rude"), rude, { recursive: true });
  cpSync(inRepository("examples/games/kaggle"), kaggle, { recursive: true });
  const manifest = join(kaggle, "game.toml");
  // This Python has Kaggle's package. A hosted agent does without it.
  const python = JSON.stringify(inRepository("target/lint/bin/python3"));
  const text = readFileSync(manifest, "utf8");
  writeFileSync(manifest, text.replaceAll(/"python3"(?=, "(referee|house))/g, python));
  await startSite("--slots", "2", "--game", rude, "--game", kaggle);
});

test("an engine's match has no live picture, and then plays in the game's own viewer", async () => {
  const hold = writeScratch("hold", "");
  const playing = adapter("rude --name ann --vs house", "sh", join(rude, "bot.sh"), "5", hold);
  await visit("matches?live");
  await page.locator('a[href="#/match/1"]').first().click();
  await see("text=This game has no live picture");
  rmSync(hold);
  await playing;
  await viewerFrame().getByText("Totals: 15 and 6").waitFor();
  assert.equal(await viewerFrame().locator("p").count(), 1);
  assert.deepEqual(await texts(".seats .score"), ["15", "6"]);
  assert.equal(await count(".controls"), 0);
  await checkAppearance("engine-match");

  const file = await download("Download the replay");
  assert.equal(file.suggestedFilename(), "match-1.json");
  assert.deepEqual(JSON.parse(readFileSync(await file.path())).totals, [15, 6]);

  await page.getByText("Players and settings").click();
  await page.getByLabel("The lines of ann").click();
  await see("dialog >> text=@aside");
  assert.doesNotMatch(await page.locator("dialog").innerText(), /left|null/);
});

test("a one-file replay has the engine's replay and its viewer", async () => {
  await openReplay(1);
  await viewerFrame().getByText("Totals: 15 and 6").waitFor();
});

test("no page offers to play an engine's game by hand", async () => {
  await visit("game/rude");
  await see("text=A match has no live picture");
  assert.doesNotMatch(
    await page.locator("main").innerText(),
    /Play in the browser|From a terminal/,
  );
  await visit("play");
  await see('.tabs a[href="#/play/kaggle"]');
  assert.equal(await count('a[href="#/play/rude"]'), 0);
  await visit("play/rude");
  await see("text=cannot be played in the browser");
});

test("a Kaggle agent is handed in as it is, and Kaggle's viewer shows its match", async () => {
  // The viewer asks for fonts and an icon, which its sandbox refuses.
  expectProblem(/fonts\.googleapis\.com|vite\.svg/);
  const folder = join(scratch, "agent");
  mkdirSync(folder);
  cpSync(join(kaggle, "main.py"), join(folder, "main.py"));
  const handIn = ["kaggle", "--server", addresses.lobby, "--name", "bob", "--submit", folder];
  assert.match(await run("matchline-adapter", ...handIn), /status=ready/);
  const agent = ["python3", join(kaggle, "agent.py"), join(kaggle, "main.py")];
  await visit(`match/${idOf(await adapter("kaggle --name ann --vs bob", ...agent))}`);
  await viewerFrame().locator("canvas").first().waitFor();
  await viewerFrame()
    .getByText(/^\d+ \/ \d+$/)
    .first()
    .waitFor();
  assert.ok(await page.locator(".controls").isHidden());
});
