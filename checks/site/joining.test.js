// From the site to a bot that plays, on each kind of laptop.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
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
  startBrowser,
  startServer,
  visit,
} from "./harness.js";

before(async () => {
  await startServer("--slots", "1");
  await startBrowser();
});

const commands = (within = "main") => page.locator(`${within} .command`).allTextContents();

async function download(label, folder) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByText(label).click()]);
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

const withABot = (command) => command.replace("./your-bot", "matchline bot pentago");

test("a fresh server's home page gets a bot in, under the name that was typed", async () => {
  await visit("");
  await page.fill(".field", "dora");
  await see(`.command:has-text("/dora'")`);
  await checkAppearance("home-joining");
  await download("Download matchline-adapter.py", "dora");
  const [joining, playing] = await commands();
  assert.match(await runOn("dora", joining, withABot(playing)), /^match=\d+ result=/);
  await matchline("tournament create cup --game tankode --format swiss");
  await see('.command:has-text("tankode --tournament cup")');
  await matchline("tournament cancel cup");
  await page.fill(".field", "Dora Lee");
  await page.locator('.command:has-text("--join")').waitFor({ state: "detached" });
  await page.fill(".field", "");
  assert.deepEqual((await api("matches")).matches[0].players, ["dora", "house-random"]);
});

test("a student's one link signs her in, and her kit checks, plays and hands in", async () => {
  writeFileSync(join(scratch, "class.csv"), "name\nlea\n");
  const sheet = await matchline(`player import ${join(scratch, "class.csv")}`);
  const [secretPart] = sheet.match(/#\/join\/[^,\s]*/);
  await visit(secretPart.slice(2));
  await see('button:text("Sign out")');
  assert.equal(new URL(page.url()).hash, "#/bot");
  await visit("game/pentago");
  await see(`.command:has-text("${secretPart}")`);
  await checkAppearance("game-kit");

  await run("unzip", "-qd", join(scratch, "lea"), await download("Download the kit", "lea"));
  const joining = await page.textContent('.command:has-text("--join")');
  const printed = await runOn("lea/pentago-kit", joining, ...(await commands(".kit")));
  assert.match(printed, /PASS.*\nversion=1 \S+ status=ready\n$/s);

  await page.click('button:text("Sign out")');
  await see('a:text("Sign in")');
  await see(".field");
  assert.ok(!(await page.content()).includes(secretPart.split("/").at(-1)));
});

test("each system is offered its own program, with a command for its shell", async () => {
  mkdirSync(join(scratch, "data/downloads"));
  for (const system of ["linux-x86_64", "windows-x86_64.exe", "macos"])
    for (const program of ["matchline", "matchline-adapter"])
      writeFileSync(join(scratch, `data/downloads/${program}-${system}`), `exec ${program} "$@"`);
  const offered = () => page.locator('a[href^="downloads/"] .names').allTextContents();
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
  await download("Download matchline-adapter-linux", "linux");
  const [joining, playing] = await commands();
  assert.match(await runOn("linux", joining, withABot(playing)), /^match=\d+ result=/);

  await visit("game/pentago");
  await page.selectOption("[aria-label='Your system']", "windows");
  await see('.kit .command:has-text("py -3 matchline-adapter.py pentago --submit my-bot")');
  assert.equal(
    (await commands(".kit"))[1],
    ".\\matchline-windows-x86_64.exe play pentago Mine 'python3 my-bot/pentago.py' Rival1 house",
  );
});
