// A whole course, from the export to the marks. Only `serve` is typed on the server.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";

import {
  checkAppearance,
  expectRefusal,
  inRepository,
  lookAt,
  MARKUP,
  newPage,
  organiserLink,
  page,
  run,
  scratch,
  see,
  startSite,
  writeScratch,
} from "./harness.js";
import { downloadBy, seeGone, texts } from "./page-steps.js";

const EXPORT = `\uFEFFStudent,ID,SIS User ID,SIS Login ID,Section,Project (77)
,,,,,Manual Posting
    Points Possible,,,,,8.00
"Brontë, Léa",31,007001,lea@school.example,A,
"Núñez, Iñigo",32,007002,inigo@school.example,A,
"${MARKUP}, Mo",33,007003,mo@school.example,A,
"Weak, Wanda",34,007004,wanda@school.example,B,
"Broke, Bo",35,007005,bo@school.example,B,
"Away, Al",36,007006,al@school.example,B,
"Late, Lu",37,007007,lu@school.example,B,
"Student, Test",39,,0123456789abcdef0123456789abcdef01234567,A,
`;
const bot = (move) => `import sys
for line in sys.stdin:
    stones, most = map(int, line.split())
    print("thinking about", stones, "${MARKUP}", file=sys.stderr)
    print(${move}, flush=True)
`;
const PERFECT = bot("stones % (most + 1) or 1");
const LONG_ENOUGH = { timeout: 120_000 };

let organiser, assistant, site;
const links = {};
const students = {};

const press = (name) => page.getByRole("button", { name, exact: true }).last().click();
const fill = (label, text) => page.getByLabel(label, { exact: true }).last().fill(text);
const seeText = (text) => page.getByText(text).first().waitFor(LONG_ENOUGH);
const open = (tab, hash) => lookAt(tab).goto(`${site}#/${hash}`);
const openFinal = (tab) => open(tab, "console/tournament?name=final");
const cells = (selector) =>
  page
    .locator(`${selector} tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** Presses the button that submits a dialog, and waits until it has done so. */
async function submit(verb) {
  const dialog = await page.locator("dialog").last().elementHandle();
  await press(verb);
  await dialog.waitForElementState("hidden");
}

const downloaded = async (click) => (await downloadBy(click)).path();

/** Python's reader, since the course system's is not ours either. */
async function readCsv(path) {
  const script =
    "import csv, json, sys; print(json.dumps(list(csv.DictReader(open(sys.argv[1], encoding='utf-8-sig')))))";
  return JSON.parse(await run("python3", "-c", script, path));
}

async function signIn(link, options) {
  const tab = lookAt(await newPage(options));
  await tab.goto(link);
  await tab.getByRole("button", { name: "Sign out" }).waitFor();
  return tab;
}

async function asStudent(name) {
  students[name] ??= await signIn(links[name], { timezoneId: "Asia/Tokyo", locale: "en-GB" });
  await open(students[name], "bot");
}

const seeVersion = (version, verdict) =>
  page
    .locator(`.version[data-key="${version}"] summary:has-text("${verdict}")`)
    .waitFor(LONG_ENOUGH);

async function handIn(version, verdict) {
  await press("Hand in");
  await seeVersion(version, verdict);
}

async function paste(code) {
  await press("Paste code");
  await fill("Code", code);
}

async function extend(name, until) {
  await openFinal(assistant);
  await press("Give an extension");
  await fill("Player", name);
  await fill("Until", until);
  await submit("Extend");
}

async function downloadMarks() {
  await openFinal(organiser);
  await page.locator(".sheet").waitFor(LONG_ENOUGH);
  const path = await downloaded(() => page.getByRole("link", { name: "CSV" }).click());
  assert.deepEqual([...readFileSync(path).subarray(0, 3)], [0xef, 0xbb, 0xbf]);
  return readCsv(path);
}

before(async () => {
  await startSite("--private", "--slots", "2", "--game", inRepository("src/cli/new_game"));
  site = organiserLink.split("#")[0];
});

test("a stranger is asked to sign in, and the server's link lets the organiser in once", async () => {
  expectRefusal(401);
  await open(page, "ladder");
  await seeText("This server is private");
  await checkAppearance("sign-in");
  const stranger = page;
  organiser = await signIn(organiserLink, { timezoneId: "America/New_York", locale: "en-GB" });
  await seeText("No players yet");
  assert.equal(page.url(), `${site}#/console`);

  await lookAt(stranger).goto(organiserLink);
  await seeText("That link or token does not work");
  assert.equal(page.url(), `${site}#/signin`);
});

test("the organiser imports the export, and gets a link for each student", async () => {
  lookAt(organiser);
  await press("Import a class list");
  await page
    .getByLabel("Class list", { exact: true })
    .setInputFiles(writeScratch("export.csv", EXPORT));
  await fill("Column of teams", "Group");
  await press("Check the list");
  await see('.problem:has-text("no column \\"Group\\"")');
  await fill("Column of teams", "");
  await submit("Check the list");
  await seeText("Passed over line 11: it is Canvas's test student");
  await seeText("Columns, not used: Project (77)");
  await checkAppearance("console-import");
  const tokens = await readCsv(await downloaded(() => submit("Import")));
  for (const row of tokens) links[row.name] = row.link;
  assert.deepEqual(
    [tokens.length, tokens[0]["SIS User ID"], tokens[0].Student],
    [7, "007001", "Brontë, Léa"],
  );
  await press("Close");
  await fill("Find", "nunez");
  await seeGone('.players tr[data-key="lea"]');
  assert.deepEqual(await cells(".players"), [
    ["inigo", "Núñez, Iñigo", "007002", "inigo@school.example", "Manage"],
  ]);
  await fill("Find", "");

  await press("Add an account");
  await fill("Name", "tess");
  await submit("Add");
  const token = await page.textContent("dialog .command");
  await press("Close");
  await see('.players tr[data-key="tess"]');
  await checkAppearance("console-class");

  assistant = await newPage({ timezoneId: "America/New_York" });
  await open(assistant, "console/log");
  await fill("Your token or link", token);
  await press("Sign in");
  await see('.orders tr:has-text("organiser"):has-text("player role tess assistant")');
});

test("the organiser adds baselines, and announces the final", async () => {
  await open(organiser, "console/bots");
  await press("Add a baseline");
  await fill("Name", "tess");
  await press("Starter bot");
  await page.locator("dialog").getByRole("button", { name: "Hand in" }).click();
  await seeText("tess is already registered");
  await press("Close");
  for (const [name, command] of [
    ["easy", "python3 bot.py --random"],
    ["hard", ""],
  ]) {
    await press("Add a baseline");
    await fill("Name", name);
    await press("Starter bot");
    await page.getByText("Your own commands").click();
    await fill("Command", command);
    await see(`.chosen .commands:has-text("${command || "python3 bot.py"}")`);
    await submit("Hand in");
    await page
      .locator(`.bots tr[data-key="${name} my-game"]:has-text("current")`)
      .waitFor(LONG_ENOUGH);
  }
  await open(organiser, "console/tournaments");
  await press("Create a tournament");
  await fill("Name", "final");
  await fill("Matches for each pairing", "4");
  await fill("Deadline", "2099-05-01T18:00");
  await checkAppearance("console-create");
  await submit("Create");
  await press("Start");
  await submit("Start");
  await seeText(/It starts by itself: Fri, 1 May 2099, 18:00 (GMT-4|EDT)/);
  await seeText("Baselines: easy, hard");
  await seeText("No working bot: 7");
});

test("students hand in a zip file, a folder, one file and pasted code", async () => {
  await asStudent("lea");
  await seeText(/The deadline: Sat, 2 May 2099, 0?7:00 (GMT\+9|JST), in \d+ days/);
  await seeText("No version would play yet: nothing was handed in");
  await see('.badge:has-text("python")');
  writeScratch("zipped/my bot/main.py", PERFECT);
  writeScratch("zipped/__MACOSX/my bot/._main.py", "");
  const zip = join(scratch, "bot.zip");
  await run(
    "python3",
    "-m",
    "zipfile",
    "-c",
    zip,
    ...["my bot", "__MACOSX"].map((it) => join(scratch, "zipped", it)),
  );
  await page.getByLabel("Zip or files").setInputFiles(zip);
  await handIn(1, "current");
  assert.deepEqual(await texts(".version .files code"), ["main.py"]);
  await seeText("Left out: __MACOSX");
  await seeText("Version 1 will play");
  await see('.version summary:has-text("will play in final")');

  await asStudent("inigo");
  writeScratch("folder/main.py", "import brain.moves");
  writeScratch("folder/brain/moves.py", PERFECT);
  writeScratch("folder/.venv/pyvenv.cfg", "");
  await page.getByLabel("Folder").setInputFiles(join(scratch, "folder"));
  await see(
    '.chosen:has-text("brain/moves.py"):has-text("Left out: .venv"):has-text("python3 main.py")',
  );
  await handIn(1, "current");

  await asStudent("mo");
  await press("Starter bot");
  assert.match(await page.getByLabel("Code").inputValue(), /winning_move/);
  await fill("Code", PERFECT);
  await page.reload();
  await handIn(1, "current");

  await asStudent("wanda");
  await page.getByLabel("Zip or files").setInputFiles(writeScratch("timid.py", bot("1")));
  await handIn(1, "current");

  await asStudent("bo");
  await paste("print(undefined_name)");
  await handIn(1, "failed");
  await see('.output:has-text("NameError")');
  await seeText("No version would play yet: every version has failed");
  await checkAppearance("bot-failed");
});

test("a student puts a version back, downloads it, tries it, and reads its stderr", async () => {
  await asStudent("lea");
  await paste(bot("1"));
  await handIn(2, "current");
  await press("Put back in play");
  await seeVersion(3, "current");
  await seeText("Version 3 will play");
  const zip = await downloaded(() => page.getByRole("link", { name: "Download" }).first().click());
  const script =
    "import sys, zipfile; print(zipfile.ZipFile(sys.argv[1]).read('lea-my-game-3/main.py').decode(), end='')";
  assert.equal(await run("python3", "-c", script, zip), PERFECT);

  await page.getByLabel("Opponent").selectOption("house-random");
  await press("Play a match");
  const row = page.locator('.latest-try:has-text("Version 3 against house-random")');
  await row.waitFor(LONG_ENOUGH);
  await seeText(/Rank \d of \d on the ladder/);
  await page.getByRole("button", { name: "Play a match", disabled: false }).waitFor();
  await checkAppearance("bot");
  await page.locator('.own-matches tr:has-text("ladder") button').last().click();
  await see(`dialog .output:has-text("${MARKUP}")`);
  await press("Close");

  expectRefusal(403);
  await open(page, "bot/my-game?player=mo");
  await seeText("Only mo and staff may see this");
  await open(page, "console");
  await seeText("The console is for staff");
  await open(page, "play/my-game");
  await seeText("You are signed in as lea");
});

test("staff see who has no bot and what was handed in, and an assistant gives an extension", async () => {
  await openFinal(assistant);
  await seeText("No working bot: 3");
  assert.deepEqual(
    (await cells(".lacking")).map((row) => row[1]),
    ["nothing was handed in", "every version has failed", "nothing was handed in"],
  );
  await seeText(/Estimate: about \d+ \w+, for 56 matches for 7 entrants/);
  assert.equal(await page.getByRole("button", { name: "Edit" }).count(), 0);
  await page.getByRole("link", { name: "every version has failed" }).click();
  await press("main.py");
  await see('dialog .output:text-is("print(undefined_name)")');
  await extend("bo", "2099-05-03T18:00");
  await see('.extensions tr:has-text("bo")');
  await openFinal(organiser);
  await see(".extensions");
  await checkAppearance("console-tournament");
  for (const [tab, part] of [
    ["bots", ".bots"],
    ["server", ".workers"],
  ]) {
    await open(organiser, `console/${tab}`);
    await see(part);
    await checkAppearance(`console-${tab}`);
  }
  await asStudent("bo");
  await seeText(/Your extension: Mon, 4 May 2099/);
});

test("the final is played, and equal bots get equal marks", async () => {
  await openFinal(organiser);
  await press("Edit");
  await fill("Deadline", "");
  await fill("Starts by itself at", "");
  await submit("Save");
  await press("Start");
  await submit("Start");
  await seeText("32 matches are decided");

  await asStudent("lu");
  await paste(PERFECT);
  await handIn(1, "current");
  await seeText("no working version came in time");
  await see('.version summary:has-text("too late for final")');
  await seeText("final takes no more versions. What you hand in now does not play there.");
  assert.doesNotMatch(await page.textContent(".version summary"), /plays? in|in play/);
  await openFinal(assistant);
  await see('.lacking tr[data-key="lu"]:has-text("no working version came in time")');
  await asStudent("lea");
  await see('.own-matches tr:has-text("final") .sealed, .deadline:has-text("Version 3 plays")');
  await asStudent("bo");
  await paste(PERFECT);
  await handIn(2, "current");
  await extend("bo", "");

  const marks = await downloadMarks();
  await checkAppearance("console-marks");
  assert.deepEqual(Object.keys(marks[0]), [
    ...["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "name", "points", "out of"],
    ...["vs easy", "vs hard", "status", "version", "handed in"],
  ]);
  const row = Object.fromEntries(marks.map((mark) => [mark.name, mark]));
  assert.deepEqual(
    [row.lea.Student, row.lea["SIS User ID"], row.lea.version],
    ["Brontë, Léa", "007001", "3"],
  );
  // Between two perfect players, each deal is won once from each seat.
  for (const name of ["lea", "inigo", "mo", "bo"])
    assert.deepEqual([row[name].points, row[name]["vs hard"]], [row.lea.points, "2"], name);
  assert.ok(Number(row.wanda.points) < Number(row.lea.points));
  assert.deepEqual(
    ["al", "lu"].map((name) => `${row[name].points} ${row[name].status}`),
    ["0 absent", "0 late"],
  );

  await open(students.wanda, "tournament/final");
  await seeText("you see only your own results");
  assert.equal((await cells(".standings")).length, 1);
  assert.doesNotMatch(await page.textContent("main"), /lea|Brontë|champion|Ranked/i);
  assert.match((await cells(".standings"))[0][0], /^wanda/);
  const disputed = (await page.getAttribute('.marks a[href^="#/match/"]', "href"))
    .split("/")
    .at(-1);
  expectRefusal(401);
  await open(organiser, "projector/final");
  await seeText("A projector shows only what is public");

  await openFinal(assistant);
  await press("Void a match");
  await fill("Match number", disputed);
  await submit("Void");
  await submit("Strike them out");
  await seeText("paused until an organiser resumes it");
  await openFinal(organiser);
  await press("Resume");
  assert.deepEqual(await downloadMarks(), marks);
});

test("an erased student is signed out, and the log has each order's author", async () => {
  expectRefusal(401);
  await open(organiser, "console/class");
  await press("Manage wanda");
  await press("Erase");
  await fill("Type the name to confirm", "wanda");
  await submit("Erase");
  await seeText("The results stand under erased");
  await open(students.wanda, "bot");
  await seeText("This server is private");

  await open(organiser, "console/log");
  await see('.orders tr:has-text("tess"):has-text("tournament void final")');
  assert.doesNotMatch(await page.textContent("main"), /wanda/);
  await checkAppearance("console-log");
  await press("Sign out");
  await seeText("This server is private");
});
