// From the site to a bot that plays, on each kind of laptop.

import assert from "node:assert/strict";
import { join } from "node:path";
import { before, test } from "node:test";

import {
  addresses,
  api,
  checkAppearance,
  lookAt,
  matchline,
  newPage,
  page,
  run,
  scratch,
  see,
  startSite,
  visit,
  writeScratch,
} from "./harness.js";
import { download, seeGone, texts } from "./page-steps.js";

before(() => startSite("--slots", "1"));

const commands = (within = "main") => texts(`${within} .command`);

async function saveDownload(label, folder) {
  const file = await download(label);
  const path = join(scratch, folder, file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

/** Runs the commands in a folder that stands for a laptop, with a config folder of its own. */
const runOn = (folder, ...lines) =>
  run(
    "sh",
    "-ec",
    [`cd ${join(scratch, folder)}`, "export MATCHLINE_CONFIG_DIR=$PWD/config", ...lines].join("\n"),
  );

/** Runs the page's first two commands with a bot in the place of the visitor's. */
async function assertCommandsPlay(folder) {
  const [joining, playing] = await commands();
  const withABot = playing.replace("./your-bot", "matchline bot pentago");
  assert.match(await runOn(folder, joining, withABot), /^match=\d+ result=/);
}

test("a fresh server's home page gets a bot in, under the name that was typed", async () => {
  await visit("");
  await page.fill(".field", "dora");
  await see(`.command:has-text("/dora'")`);
  await checkAppearance("home-joining");
  await saveDownload("Download matchline-adapter.py", "dora");
  await assertCommandsPlay("dora");
  await matchline("tournament create cup --game tankode --format swiss");
  await see('.command:has-text("tankode --tournament cup")');
  await matchline("tournament cancel cup");
  await page.fill(".field", "Dora Lee");
  await seeGone('.command:has-text("--join")');
  await page.fill(".field", "");
  assert.deepEqual((await api("matches")).matches[0].players, ["dora", "house-random"]);
});

test("a student's one link signs her in, and her kit checks, plays and hands in", async () => {
  const sheet = await matchline(`player import ${writeScratch("class.csv", "name\nlea\n")}`);
  const [secretPart] = sheet.match(/#\/join\/[^,\s]*/);
  await visit(secretPart.slice(2));
  await see('button:text("Sign out")');
  assert.equal(new URL(page.url()).hash, "#/bot");
  await visit("game/pentago");
  await see(`.command:has-text("${secretPart}")`);
  await checkAppearance("game-kit");

  await run("unzip", "-qd", join(scratch, "lea"), await saveDownload("Download the kit", "lea"));
  const joining = await page.textContent('.command:has-text("--join")');
  const printed = await runOn("lea/pentago-kit", joining, ...(await commands(".kit")));
  assert.match(printed, /PASS.*\nversion=1 \S+ status=ready\n$/s);

  await page.click('button:text("Sign out")');
  await see('a:text("Sign in")');
  await see(".field");
  assert.ok(!(await page.content()).includes(secretPart.split("/").at(-1)));
});

test("each system is offered its own program, with a command for its shell", async () => {
  for (const system of ["linux-x86_64", "windows-x86_64.exe", "macos"])
    for (const program of ["matchline", "matchline-adapter"])
      writeScratch(`data/downloads/${program}-${system}`, `exec ${program} "$@"`);
  const offered = () => texts('a[href^="downloads/"] .names');
  for (const [userAgent, start, files] of [
    ["Windows NT 10.0; Win64", ".\\matchline-adapter-windows-x86_64.exe", "windows-x86_64.exe"],
    ["Macintosh; Intel Mac OS X", "xattr -c matchline-adapter-macos && chmod", "macos"],
    ["X11; Linux aarch64", "python3 matchline-adapter.py", null],
    ["X11; Linux x86_64", "chmod +x matchline-adapter-linux-x86_64 && ./", "linux-x86_64"],
  ]) {
    lookAt(await newPage({ userAgent }));
    await visit("");
    await see(".command");
    const [joining] = await commands();
    assert.ok(joining.startsWith(start), joining);
    assert.ok(joining.includes(` --join 'http://${addresses.web}/#/join/`), joining);
    const own = files ? [`matchline-adapter-${files}`, `matchline-${files}`] : [];
    assert.deepEqual((await offered()).sort(), [...own, "matchline-adapter.py"].sort());
  }
  await saveDownload("Download matchline-adapter-linux", "linux");
  await assertCommandsPlay("linux");

  await visit("game/pentago");
  await page.selectOption("[aria-label='Your system']", "windows");
  await see('.kit .command:has-text("py -3 matchline-adapter.py pentago --submit my-bot")');
  assert.equal(
    (await commands(".kit"))[1],
    ".\\matchline-windows-x86_64.exe play pentago Mine 'python3 my-bot/pentago.py' Rival1 house",
  );
});
