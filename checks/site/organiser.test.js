// What the pages show of extensions, sealed matches, fixtures that are set aside, and older rules.
// The bots are hosted, so it needs bubblewrap.

import assert from "node:assert/strict";
import { appendFileSync, chmodSync, cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import {
  api,
  checkAppearance,
  configFlags,
  createTournament,
  matchline,
  page,
  scratch,
  screenshot,
  see,
  startServer,
  startSite,
  stopServer,
  visit,
  writeScratch,
} from "./harness.js";
import { count } from "./page-steps.js";

const game = join(scratch, "fragile");
/** Bots can read this folder, and do not answer while `hold` is in it. */
const exposed = mkdtempSync(join(tmpdir(), "matchline-"));
const hold = join(exposed, "hold");
const flags = [
  ...configFlags(`[hosting]\nslots = 2\nladder = false\nexpose = ["${exposed}"]\n`),
  "--game",
  game,
];
const matchesOf = async (name) => (await api(`matches?tournament=${name}`)).matches;
const rowOf = (name) => `.standings tr[data-key="${name}"]`;

/** `answer` is a line of shell, which may look at `$opponent`. */
async function handIn(name, answer) {
  writeScratch(
    `${name}/bot.sh`,
    `while read -r opponent; do while [ -e ${hold} ]; do sleep 0.02; done; ${answer}; done\n`,
  );
  await matchline(`submission add fragile ${name} ${join(scratch, name)} -- sh bot.sh`);
}

const create = (name, options, entrants) =>
  createTournament(name, `--game fragile --hosted ${options}`, entrants.split(" "));

/** Starts a tournament whose one match makes the referee fail, and gives that match's number. */
async function startFailing(name, options, entrants = "ann mal") {
  await create(name, options, entrants);
  if (options.includes("gauntlet")) await matchline(`tournament publish ${name}`);
  await matchline(`tournament start ${name}`);
  await visit(`tournament/${name}`);
  await see(`main:has(h1:text-is("${name}")) .notice:has-text("1 match is set aside")`);
  return (await matchesOf(name))[0].match;
}

before(async () => {
  chmodSync(exposed, 0o755);
  cpSync(join(import.meta.dirname, "games/fragile"), game, { recursive: true });
  await startSite(...flags);
  await handIn("ann", "echo 3");
  await handIn("bob", "echo 2");
  await handIn("cy", '[ "$opponent" = ann ] && exit; echo 1');
  await handIn("mal", '[ "$opponent" = ann ] && echo inf || echo 0');
});

after(() => rmSync(exposed, { recursive: true }));

for (const { format, options, entrants } of [
  { format: "round-robin", options: "--games 1" },
  { format: "swiss", options: "--games 1 --rounds 1" },
  { format: "knockout", options: "--games 1" },
  { format: "tables", options: "--rounds 1" },
  { format: "gauntlet", options: "--games 1 --baseline mal", entrants: "ann" },
]) {
  test(`a ${format} shows a match as set aside, and then as the organiser decided it`, async () => {
    const id = await startFailing(format, `--format ${format} ${options}`, entrants);
    await see(`.progress:has-text("It waits for the organiser's decision.")`);
    assert.equal(await count(".tie .set-aside"), 2);
    await see('.legend:has-text("set aside, as the referee failed")');
    assert.equal(await count(".champion"), 0);
    assert.doesNotMatch(await page.textContent("main"), /\binf\b/);
    await checkAppearance(`set-aside-${format}`);

    await matchline(`tournament decide ${format} ${id} --against mal`);
    await see('.champion:has-text("ann")');
    await see(`.marks a.win[href="#/match/${id}"]:text-is("1*")`);
    await see('.legend:has-text("decided by the organiser")');
    await see(`.decided a:text-is("#${id}")`);
    assert.equal(await count(".notice, .set-aside"), 0);
    await checkAppearance(`decided-${format}`);
  });
}

test("an aborted match's page follows what the organiser makes of it", async () => {
  const id = await startFailing("ruling", "--format round-robin --games 1");
  await visit(`match/${id}`);
  await see('.decision:has-text("set aside for the organiser")');
  await checkAppearance("match-set-aside");
  await matchline(`tournament decide ruling ${id} --draw`);
  await see('.decision:has-text("decided this match as a draw")');
  await checkAppearance("match-decided");
});

test("the projector shows a decided match, and then crowns its champion", async () => {
  const id = await startFailing("wall", "--format knockout --games 1");
  await visit("projector/wall");
  await see('.interlude .notice:has-text("1 match is set aside")');
  await checkAppearance("wall-set-aside");
  await matchline(`tournament decide wall ${id} --against mal`);
  await see('.show .decision:has-text("decided this match against mal")');
  await screenshot("wall-decided");
  await see('.champion:has-text("ann")');
});

test("sealed matches show their results alone, on every page, until the last deadline", async () => {
  await create("final", "--format round-robin --games 1", "ann bob cy");
  await matchline("tournament extend final bob 2days");
  writeFileSync(hold, "");
  await matchline("tournament start final");
  await visit("tournament/final");
  await see('.notice:has-text("show only their results")');
  await see(`${rowOf("bob")} .badge.extension`);
  await page.click(".row:has(.badge.live)");
  await see('.empty:has-text("being played under seal")');
  await checkAppearance("sealed-live");

  rmSync(hold);
  await see('.empty:has-text("This match is sealed")');
  const [{ match: id }] = await matchesOf("final");
  assert.equal(await page.textContent(".result"), "ann won");
  await see('.fault:has-text("cy")');
  await page.click(".facts summary");
  assert.equal(await count("main button, .playback"), 0);
  assert.doesNotMatch(await page.textContent("main"), /seed|null|Space plays/);
  await checkAppearance("sealed-match");

  for (const list of ["", "matches", "player/ann"]) {
    await visit(list);
    await see(`.row[href="#/match/${id}"] .badge.sealed`);
  }
  await checkAppearance("sealed-player");
  await visit("tournament/final");
  await see(`.marks a.win[href="#/match/${id}"]`);
  await checkAppearance("sealed-tournament");

  await visit("projector/final");
  await see('.leaderboard li[data-key="ann"] .score b:text-is("1")');
  await see('.interlude:has-text("The matches are sealed")');
  await see('.leaderboard li[data-key="bob"] .extension');
  assert.equal(await count(".leaderboard button, .show > *"), 0);
  await checkAppearance("wall-sealed");

  await visit(`match/${id}`);
  await see('.empty:has-text("This match is sealed")');
  await matchline("tournament extend final bob now");
  await see('.playback:has-text("the deal")');
  await see('.fault button:text("Transcript")');
  assert.equal(await count(".sealed"), 0);
  await visit("tournament/final");
  await see('.champion:has-text("ann")');
  assert.equal(await count(".notice, .extension, .fresh-deals"), 0);
});

test("an entrant whose version came after the deals were shown is marked", async () => {
  await matchline("tournament extend final cy 2days --yes");
  await visit("tournament/final");
  await see('.notice:has-text("The matches of 1 entrant wait for an extension")');
  await see(`${rowOf("cy")} .badge.extension`);
  await handIn("cy", "echo 9");
  await matchline("tournament extend final cy now");
  await see('.champion:has-text("cy")');
  await see(`${rowOf("cy")} .badge.fresh-deals`);
  assert.equal(await count(".fresh-deals"), 1);
  await see('small:has-text("Fresh deals: its version came after")');
  await checkAppearance("fresh-deals");
  await visit("projector/final");
  await page.click('button:text("Skip to the present")');
  await see('.leaderboard li.leader[data-key="cy"] .fresh-deals');
  await checkAppearance("wall-fresh-deals");
  await visit("player/cy");
  await see('a:has-text("Challenge this bot")');
  assert.equal(await page.getByText("Hosted versions").count(), 0);
});

test("after its deadline, an open tournament no longer asks for hand-ins", async () => {
  await create("closed", "--format round-robin --deadline 2h", "ann bob");
  await visit("tournament/closed");
  await see('h2:text("Enter")');
  await matchline("tournament edit closed --deadline 50ms");
  await see('.notice:has-text("The deadline has passed")');
  assert.equal(await count('h2:text("Enter")'), 0);
  await checkAppearance("past-deadline");
});

test("a tournament and its matches say when they have other rules than the game", async () => {
  await visit("tournament/final");
  await see(".champion");
  assert.equal(await count(".other-rules"), 0);
  await stopServer("SIGTERM");
  appendFileSync(join(game, "fragile.py"), "# A change.\n");
  await startServer(...flags);
  await see(".other-rules");
  await checkAppearance("other-rules");
  const [{ match: id }] = await matchesOf("final");
  await visit(`match/${id}`);
  await page.click(".facts summary");
  await see(".facts .other-rules");

  await matchline("tournament update-rules final");
  await matchline(`tournament void final ${id} --yes`);
  await matchline("tournament start final");
  await visit("tournament/final");
  await see("main:has(.voided):has(.champion):not(:has(.other-rules))");
});

test("a game's page lists the languages that a hosted bot can use", async () => {
  await visit("game/pentago");
  await see('section:has-text("Hand in a bot") .badge:text-matches("^python3 3")');
  await checkAppearance("languages");
});
