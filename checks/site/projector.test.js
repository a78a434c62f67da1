// The projector follows live matches, and it and the tournament page hold large fields.

import assert from "node:assert/strict";
import { before, test } from "node:test";

import {
  api,
  checkAppearance,
  createTournament,
  LAPTOP,
  matchline,
  page,
  PROJECTOR,
  see,
  startServer,
  stopServer,
  visit,
} from "./harness.js";
import { count } from "./page-steps.js";
import { terminalWith } from "./play-steps.js";
import {
  NAMES,
  playTournament,
  report,
  seeConnected,
  startWithClass,
  tokens,
} from "./tournament-steps.js";

const [ANN, BOB, CY] = NAMES;
const shownMatch = async () => (await page.textContent(".show .eyebrow")).match(/match (\d+)/)[1];

/** A player who enters, and then never moves. */
const connectIdlePlayer = (name, player) =>
  terminalWith(`login ${player} ${tokens.get(player)}\nplay pentago tournament=${name}`);

/**
 * At each projector resolution, the page does not scroll, and these elements show all that they
 * hold.
 */
async function assertFitsProjector(selector) {
  for (const { width, height } of [
    PROJECTOR,
    { width: 1024, height: 768 },
    { width: 1280, height: 720 },
    LAPTOP,
  ]) {
    await page.setViewportSize({ width, height });
    const overflowing = await page.$$eval(`html, ${selector}`, (elements) =>
      elements
        .filter(
          (one) => one.scrollHeight > one.clientHeight + 1 || one.scrollWidth > one.clientWidth + 1,
        )
        .map((one) => `${one.tagName} ${one.className}`),
    );
    assert.deepEqual(overflowing, [], `at ${width}×${height}`);
  }
}

before(startWithClass);

test("the projector finishes the replays that it has announced, though a match goes live", async () => {
  const options = "--game pentago --format round-robin --games 1 --set time=600000";
  await createTournament("mixed", options, [ANN, BOB, CY]);
  const seats = [ANN, BOB].map((player) => connectIdlePlayer("mixed", player));
  await matchline("tournament start mixed");
  while ((await api("matches?tournament=mixed&live=true")).matches.length === 0);
  seats[0].type("@resign");
  while ((await report("mixed")).decided === 0);
  const [{ match }] = (await api("matches?tournament=mixed")).matches;
  // Holds the replay on the screen, however short it is.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**/matches/${match}/frames*`, (route) => released.then(() => route.continue()));
  await visit("projector/mixed");
  await see('.progress:has-text("1 result still to show")');
  seats[1].type("play pentago tournament=mixed");
  seats.push(connectIdlePlayer("mixed", CY));
  while ((await api("matches?tournament=mixed&live=true")).matches.length === 0);
  for (let check = 0; check < 3; check++) await page.waitForResponse(`**/matches/${match}`);
  release();
  await see(`.show.is-told .result:has-text("${ANN} resigned")`);
  await see(".show .badge.live");
  await page.unrouteAll();
  for (const seat of seats) seat.close();
});

test("a round robin of 21 lists every round, and the projector fits ten long names", async () => {
  await createTournament("league", "--game pentago --format round-robin", NAMES.slice(0, 21));
  await playTournament("league", "pentago", [ANN, BOB, CY], NAMES.slice(3, 21));
  await see('small:has-text("too large for a crosstable")');
  await page.selectOption('[aria-label="Round"]', "1");
  await see('h3:text-is("Round 1")');
  assert.equal(await count(".tie"), 10);
  await visit("projector/league");
  await page.click('button:text("Skip to the present")');
  await see(".champion");
  await page.reload();
  await see(".leaderboard li:nth-child(10) .withdrawn");
  await assertFitsProjector(".leaderboard, .leaderboard li, .who");
  await checkAppearance("wall-league");
});

test("a field of hundreds is paged, and none of it is lost", async () => {
  await createTournament("big", "--game pentago --format knockout --wait 1s", NAMES);
  await playTournament("big", "pentago", [ANN, BOB, CY]);
  assert.equal(await count(".bracket .round"), 5);
  await page.click('button:text("Show more")');
  await see('small:text("These are 1 to 100 of 300.")');
  await page.selectOption('[aria-label="Round"]', "1");
  const seen = new Set();
  for (const number of [1, 2, 3]) {
    if (number > 1) await page.click('button:text("More pairings")');
    await see(`section:has(h3:text-is("Round 1")) span:text("Page ${number}")`);
    for (const link of await page.$$eval(".ties .spread > a", (links) =>
      links.map((link) => link.hash),
    ))
      seen.add(link);
  }
  assert.equal(seen.size, NAMES.length);
  await checkAppearance("hundreds");
  await visit("projector/big");
  await page.click('button:text("Skip to the present")');
  await see(".interlude .champion");
  await assertFitsProjector(".leaderboard li, .bracket");
  await checkAppearance("wall-hundreds");
});

test("the projector fits a bracket of sixteen long names", async () => {
  await createTournament("sixteen", "--game pentago --format knockout", NAMES.slice(0, 16));
  await matchline("tournament start sixteen");
  await matchline(`tournament withdraw sixteen ${ANN}`);
  await visit("projector/sixteen");
  await see(".bracket .withdrawn");
  await assertFitsProjector(".leaderboard li, .bracket");
  await checkAppearance("wall-sixteen");
});

test("the projector waits for its tournament, and outlives a crash in the live final", async () => {
  await visit("projector/final");
  await see('.empty:has-text("Waiting for the tournament")');
  await createTournament("final", "--game pentago --format knockout --set time=600000", [ANN, BOB]);
  await see('.empty:has-text("Waiting for the start")');
  for (const player of [ANN, BOB]) connectIdlePlayer("final", player);
  await matchline("tournament start final");
  await see(".show:has(.pentago-board) .badge.live");
  assert.equal(await page.textContent(".billing"), "Final");
  const id = await shownMatch();
  await stopServer("SIGKILL");
  await see(".outage:not(:empty)");
  assert.equal(await count(".leaderboard li"), 2);
  await startServer("--slots", "0");
  await see('.show:has-text("cut off")');
  const seats = [ANN, BOB].map((player) => connectIdlePlayer("final", player));
  await see(`.show:has(.pentago-board) .eyebrow:not(:has-text("match ${id} ")) .badge.live`);
  await checkAppearance("wall-live");
  await matchline(`player kick ${BOB}`);
  await see(`.champion:has-text("${ANN}")`);
  for (const seat of seats) seat.close();
});

test("the projector goes from one live match to the other, and counts both results", async () => {
  const players = NAMES.slice(4, 8);
  await createTournament(
    "semis",
    "--game pentago --format knockout --games 1 --set time=600000",
    players,
  );
  const seats = players.map((player) => connectIdlePlayer("semis", player));
  await seeConnected("semis", players);
  await matchline("tournament start semis");
  await visit("projector/semis");
  const winners = [];
  for (let semifinal = 0; semifinal < 2; semifinal++) {
    await see(".show:has(.pentago-board) .badge.live");
    const id = await shownMatch();
    const [loser, winner] = (await api(`matches/${id}`)).players;
    winners.push(winner);
    seats[players.indexOf(loser)].type("@resign");
    await see(`.show .result:has-text("${loser}")`);
    seats[players.indexOf(winner)].type("play pentago tournament=semis");
    await see(`.show .eyebrow:not(:has-text("match ${id} ")) .badge.live`);
  }
  assert.equal(await page.textContent(".billing"), "Final");
  for (const winner of winners) await see(`.show:has-text("${winner}")`);
  seats[players.indexOf(winners[0])].type("@resign");
  await see(`.champion:has-text("${winners[1]}")`);
  for (const seat of seats) seat.close();
});

for (const { game, seats, settings } of [
  { game: "tankode", seats: 16, settings: " --set ticks=300" },
  { game: "mafia", seats: 24, settings: "" },
]) {
  test(`the projector fits ${seats} seats of ${game}`, async () => {
    await createTournament(
      game,
      `--game ${game} --format tables --rounds 1 --set seats=${seats}${settings}`,
      NAMES.slice(0, seats),
    );
    await playTournament(game, game, NAMES.slice(0, seats));
    await visit(`projector/${game}`);
    // The replay is short, so the page itself presses the key that stops it, until that is taken.
    await page.waitForFunction(() => {
      const key = { key: "ArrowRight", shiftKey: true, bubbles: true, cancelable: true };
      return (
        document.querySelector(".show .playback") &&
        !document.body.dispatchEvent(new KeyboardEvent("keydown", key))
      );
    });
    await checkAppearance(`wall-${game}`);
    await assertFitsProjector(".show, .crews, .town");
    if (game !== "tankode") return;
    const { width, height } = await page.locator(".arena canvas").boundingBox();
    assert.ok(Math.min(width, height) > 0.68 * page.viewportSize().height, "the arena is large");
  });
}
