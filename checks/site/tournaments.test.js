// The tournament page and the projector, in every format.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { before, test } from "node:test";

import { pointsText } from "../../src/web/site/tournament/formatting.js";
import {
  adapter,
  addresses,
  api,
  checkAppearance,
  longName,
  matchline,
  page,
  scratch,
  see,
  startBrowser,
  startServer,
  stopServer,
  visit,
} from "./harness.js";

const NAMES = Array.from({ length: 300 }, (_, index) => longName(`bot${index + 1}`));
const [ANN, BOB, CY] = NAMES;
const texts = (selector) => page.locator(selector).allTextContents();
const report = (name) => api(`tournaments/${name}`);
const tokens = new Map();

async function column(title) {
  const index = (await texts(".standings th")).indexOf(title);
  assert.ok(index >= 0, `there is a column ${title}`);
  return texts(`.standings td:nth-child(${index + 1})`);
}

async function create(name, options, entrants) {
  await matchline(`tournament create ${name} ${options}`);
  await matchline(`tournament enter ${name} ${entrants.join(" ")}`);
}

/** Starts it once the players are connected, withdraws the `quitters`, and waits for the end. */
async function playTournament(name, game, players, quitters = []) {
  const bots = players.map((player) =>
    adapter(
      `${game} --name ${player} --token ${tokens.get(player)} --tournament ${name}`,
      "matchline",
      "bot",
      game,
      "--level",
      "random",
    ),
  );
  await visit(`tournament/${name}`);
  await see(`h1:text-is("${name}")`);
  for (const player of players) await see(`.standings tr[data-key="${player}"]:not(:has(.badge))`);
  await matchline(`tournament start ${name}`);
  for (const quitter of quitters) await matchline(`tournament withdraw ${name} ${quitter}`);
  await Promise.all(bots);
  await see(".badge.finished");
}

/** A player who enters, and then never moves. */
function connectIdlePlayer(name, game, player) {
  const [host, port] = addresses.lobby.split(":");
  const socket = connect(port, host).on("error", () => {});
  socket.resume().write(`login ${player} ${tokens.get(player)}\nplay ${game} tournament=${name}\n`);
  return socket.unref();
}

/**
 * At each projector resolution, the page does not scroll, and these elements show all that they
 * hold.
 */
async function assertFitsProjector(selector) {
  for (const { width, height } of [
    { width: 1920, height: 1080 },
    { width: 1024, height: 768 },
    { width: 1280, height: 720 },
    { width: 1280, height: 800 },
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

before(async () => {
  await Promise.all([startServer("--slots", "0"), startBrowser()]);
  const list = join(scratch, "class.csv");
  writeFileSync(
    list,
    `name,display name\n${NAMES.map((name, index) => `${name},${index % 2 ? "" : "José García"}`).join("\n")}`,
  );
  await matchline("player display-names public");
  for (const line of (await matchline(`player import ${list}`)).trim().split("\n"))
    tokens.set(line.split(",")[0], line.split(",")[2]);
});

test("points are written with their sign, halves and thousandths", () => {
  assert.deepEqual([-0.5, 0.5, -1.5, 0, -0.0001, 2, 0.333, 10.5].map(pointsText), [
    "−½",
    "½",
    "−1½",
    "0",
    "0",
    "2",
    "0.333",
    "10½",
  ]);
});

test("an open tournament gives its real start, and a command only for a name", async () => {
  await matchline(
    "tournament create timed --game pentago --format swiss --hosted --start-at 10m --deadline 2h",
  );
  await visit("tournament/timed");
  await see('h2:text("Enter")');
  const deadline = await page.evaluate(
    async (ms) => (await import("./times.js")).zonedTime(ms),
    (await report("timed")).deadline_ms,
  );
  assert.ok(
    (await page.textContent(".progress")).startsWith(
      `Starts ${deadline}. The deadline for hand-ins is ${deadline}, in 119 minutes.`,
    ),
  );
  assert.equal(await page.locator(".command").count(), 0);
  await page.fill(".field", "ann");
  await see(`.command:has-text("--join"):has-text("/ann'")`);
  await see('.command:has-text("--submit DIR -- ./your-bot")');
  assert.ok(await page.$eval(".field", (field) => field === document.activeElement));
  await checkAppearance("entering");
});

test("a hosted tournament invites only its entrants, and only until its deadline", async () => {
  await create("closed", "--game pentago --format swiss --hosted --deadline 2h", [ANN, BOB]);
  await visit("tournament/closed");
  await page.fill(".field", "outsider");
  await see('p:text("outsider is not entered")');
  assert.equal(await page.locator('.command, a:text("Hand in from")').count(), 0);
  await page.fill(".field", ANN);
  await see('.command:has-text("--submit")');
  await matchline("tournament edit closed --deadline 1s");
  await see('.progress:has-text("The deadline for hand-ins was")');
  assert.equal(await page.locator('.command, a:text("Hand in from")').count(), 0);
});

/** Reads a figure as the site writes it. */
const valueOf = (text) => Number(text.replace("−", "-").replace("½", ".5"));

/** Works the tie-breaks out as the note under the standings says, and checks each entrant's sums. */
async function assertSumsFollowTheNote(name) {
  const { standings, fixtures, games } = await report(name);
  const note = await page.textContent("section:has(.standings) > small");
  assert.match(note, /For a bye, a walkover or a forfeit, it is the entrant's own points/);
  assert.match(note, /An opponent counts ½ more for each match that it sat out/);
  const pointsOf = (player) => standings.find((row) => row.name === player).points;
  const satOut = (player) =>
    fixtures.filter(({ players, outcomes }) => players[0] === player && outcomes[0] === "sat-out");
  for (const row of standings) {
    const own = fixtures.filter(({ players }) => players.includes(row.name));
    const expected = own.map(({ players, match }) => {
      const other = players.find((player) => player !== row.name);
      return match === null ? row.points : pointsOf(other) + satOut(other).length / 2;
    });
    await page.click(`.standings [data-key="${row.name}"] .buchholz`);
    await see(".sums");
    const cells = (await texts(".sums td:nth-child(5)")).map((text) => valueOf(text.split(" ")[0]));
    assert.deepEqual(cells, [...expected, row.buchholz * games]);
    const products = (await texts(".sums td:nth-child(6)")).map((it) =>
      valueOf(it.split(" ").at(-1)),
    );
    const total = products.pop();
    assert.equal(total, row.sonneborn_berger);
    assert.equal(
      products.reduce((sum, product) => sum + product),
      total,
    );
    if (row.byes > 0) await checkAppearance("sums");
    await page.keyboard.press("Escape");
  }
}

test("a Swiss shows its tie-breaks, its rounds, and why a game was not played", async () => {
  await create("swiss", "--game pentago --format swiss --rounds 3", NAMES.slice(0, 6));
  await playTournament("swiss", "pentago", NAMES.slice(0, 5), [NAMES[5]]);
  const { standings, champion } = await report("swiss");
  assert.deepEqual(
    await column("Buchholz"),
    standings.map((row) => pointsText(row.buchholz)),
  );
  assert.deepEqual(
    await column("S-B"),
    standings.map((row) => pointsText(row.sonneborn_berger)),
  );
  assert.deepEqual((await column("Byes")).sort(), ["0", "0", "0", "0", "1", "1"]);
  assert.deepEqual((await column("Walkovers")).sort(), ["0", "0", "0", "0", "0", "1"]);
  assert.equal((await column("Forfeits")).at(-1), "3");
  assert.match((await column("Entrant")).at(-1), /withdrawn has not played/);
  assert.deepEqual(await texts("main h3"), ["Round 1", "Round 2", "Round 3"]);
  assert.deepEqual(await texts(".tie .bye"), ["bye", "bye"]);
  assert.deepEqual(await texts(".legend :is(.bye, .walkover, .forfeit, .sat-out)"), [
    "bye",
    "w/o",
    "F",
    "out",
  ]);
  await see(`.champion:has-text("${champion}")`);
  await checkAppearance("swiss");
  await assertSumsFollowTheNote("swiss");
  await page.selectOption('[aria-label="Entrant"]', NAMES[5]);
  await page.locator(".tie").nth(3).waitFor({ state: "detached" });
  await page.reload();
  await see(".tie");
  assert.deepEqual(await texts(".tie :is(.forfeit, .sat-out)"), ["F", "out", "out"]);
  await page.locator(".tie").last().scrollIntoViewIfNeeded();
  await checkAppearance("swiss-pairings");
});

test("a gauntlet has a column for each baseline, and marks a tie", async () => {
  await create(
    "gauntlet",
    `--game pentago --format gauntlet --games 2 --baseline ${CY} --baseline ${NAMES[3]}`,
    [ANN, BOB],
  );
  await matchline("tournament publish gauntlet");
  await playTournament("gauntlet", "pentago", [ANN, BOB], [CY, NAMES[3]]);
  assert.deepEqual(await column(`vs ${CY}`), ["2", "2"]);
  assert.deepEqual(await column(`vs ${NAMES[3]}`), ["2", "2"]);
  assert.deepEqual(await column("#"), ["1=", "2="]);
  assert.deepEqual(await texts("main h3"), [`Against ${CY}`, `Against ${NAMES[3]}`]);
  await see('.champion:has-text("By seed")');
  await checkAppearance("gauntlet");
});

test("a Mafia forfeit shows the point that it costs", async () => {
  await create("town", "--game mafia --format tables --rounds 2 --wait 1s", NAMES.slice(0, 6));
  await playTournament("town", "mafia", NAMES.slice(0, 5));
  assert.deepEqual(await texts(".tie .forfeit"), ["F −1", "F −1"]);
  assert.equal((await column("Points")).at(-1), "−2");
  await see('small:has-text("a forfeit gives −1")');
  await checkAppearance("mafia-tables");
});

test("a bracket names its byes, and the projector crowns nobody before the final is shown", async () => {
  await create("cup", "--game pentago --format knockout", [ANN, BOB, CY]);
  await playTournament("cup", "pentago", [ANN, BOB, CY]);
  const { champion, fixtures } = await report("cup");
  assert.match(await page.textContent(".bracket .tie"), new RegExp(`^${ANN}.*Bye$`));
  assert.deepEqual(await column("Rounds won"), ["2", "1", "0"]);
  const { bracket } = await report("cup");
  assert.deepEqual(
    await texts(".bracket .total"),
    bracket.filter(({ bye }) => !bye).flatMap(({ points }) => points.map(pointsText)),
  );
  await page.locator(".bracket").scrollIntoViewIfNeeded();
  await checkAppearance("cup");
  await visit("projector/cup");
  const played = fixtures.filter(({ match }) => match !== null);
  for (const [index, { match, round }] of played.entries()) {
    await see(`.show:has(.playback) .eyebrow:has-text("match ${match}")`);
    assert.equal(
      await page.textContent(".billing"),
      `${round === 2 ? "Final" : "Semifinals"}replay`,
    );
    await see(`.progress:has-text("${played.length - index} result")`);
    assert.equal(await page.locator(".champion").count(), 0);
    if (index === 0) await checkAppearance("wall-replay");
    await page.keyboard.press("End");
    await see(".interlude .bracket");
  }
  await see(`.champion:has-text("${champion}")`);
  await page.reload();
  await see(`.champion:has-text("${champion}")`);
  await checkAppearance("wall-champion");

  await matchline(`tournament void cup ${played.at(-1).match}`);
  await page.locator(".champion").waitFor({ state: "detached" });
  await visit("tournament/cup");
  await see(`.voided a:text("#${played.at(-1).match}")`);
  assert.equal(await page.locator(".champion").count(), 0);
});

test("a round robin shows its rounds, and its matches and players lead back to it", async () => {
  await create("little", "--game pentago --format round-robin --games 1", NAMES.slice(0, 4));
  await playTournament("little", "pentago", NAMES.slice(0, 4));
  await see(".cross");
  assert.deepEqual(await texts("main h3"), ["Round 1", "Round 2", "Round 3"]);
  await checkAppearance("round-robin");
  await page.click(".ties a.mark");
  await page.click('.eyebrow a:text("little")');
  await page.click(`.standings a:has-text("${ANN}")`);
  await page.click('section:has(h2:text("Tournaments")) a:text("little")');
  await see(".cross");
});

test("the projector shows each match that it announces, in its round, and no voided one", async () => {
  const { fixtures } = await report("little");
  const played = fixtures.toSorted((one, other) => one.match - other.match);
  // The frames come late, so that a result would have time to show before them.
  const spoilers = [];
  await page.route(/\/frames/, async (route) => {
    spoilers.push(...(await texts(".show .result:visible")));
    await route.continue();
  });
  await visit("projector/little");
  for (const [index, { match, round }] of played.slice(0, 3).entries()) {
    await see(`.show:has(.playback) .eyebrow:has-text("match ${match} ")`);
    assert.equal(await page.textContent(".billing"), `Round ${round}replay`);
    await see(`.progress:has-text("Round ${round} of 3. ${played.length - index} results still")`);
    assert.equal(await page.locator(".show .result:visible, .badge.finished").count(), 0);
    if (index < 2) await page.keyboard.press("End");
  }
  assert.deepEqual(spoilers, []);
  await page.unrouteAll();
  await page.keyboard.press("Space");
  for (const { match } of played.slice(2, 4)) await matchline(`tournament void little ${match}`);
  await see(`.show:has-text("Match ${played[2].match} was voided")`);
  assert.match(await page.textContent(".show .eyebrow"), new RegExp(`match ${played[4].match} `));

  await matchline(`tournament withdraw swiss ${(await report("swiss")).champion}`);
  for (const hash of ["tournament/swiss", "projector/swiss?seen=99999"]) {
    await visit(hash);
    await see(".champion .badge.withdrawn");
  }
});

test("the projector finishes the replays that it has announced, though a match goes live", async () => {
  const options = "--game pentago --format round-robin --games 1 --set time=600000";
  await create("mixed", options, [ANN, BOB, CY]);
  const sockets = [ANN, BOB].map((player) => connectIdlePlayer("mixed", "pentago", player));
  await matchline("tournament start mixed");
  while ((await api("matches?tournament=mixed&live=true")).matches.length === 0);
  sockets[0].write("@resign\n");
  while ((await report("mixed")).decided === 0);
  const [{ match }] = (await api("matches?tournament=mixed")).matches;
  // Holds the replay on the screen, however short it is.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**/matches/${match}/frames*`, (route) => released.then(() => route.continue()));
  await visit("projector/mixed");
  await see('.progress:has-text("1 result still to show")');
  sockets[1].write("play pentago tournament=mixed\n");
  sockets.push(connectIdlePlayer("mixed", "pentago", CY));
  while ((await api("matches?tournament=mixed&live=true")).matches.length === 0);
  for (let check = 0; check < 3; check++) await page.waitForResponse(`**/matches/${match}`);
  release();
  await see(`.show.is-told .result:has-text("${ANN} resigned")`);
  await see(".show .badge.live");
  await page.unrouteAll();
  for (const socket of sockets) socket.destroy();
});

test("a round robin of 21 lists every round, and the projector fits ten long names", async () => {
  await create("league", "--game pentago --format round-robin", NAMES.slice(0, 21));
  await playTournament("league", "pentago", [ANN, BOB, CY], NAMES.slice(3, 21));
  await see('small:has-text("too large for a crosstable")');
  await page.selectOption('[aria-label="Round"]', "1");
  await see('h3:text-is("Round 1")');
  assert.equal(await page.locator(".tie").count(), 10);
  await visit("projector/league");
  await page.click('button:text("Skip to the present")');
  await see(".champion");
  await page.reload();
  await see(".leaderboard li:nth-child(10) .withdrawn");
  await assertFitsProjector(".leaderboard, .leaderboard li, .who");
  await checkAppearance("wall-league");
});

test("a field of hundreds is paged, and none of it is lost", async () => {
  await create("big", "--game pentago --format knockout --wait 1s", NAMES);
  await playTournament("big", "pentago", [ANN, BOB, CY]);
  assert.equal(await page.locator(".bracket .round").count(), 5);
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
  await create("sixteen", "--game pentago --format knockout", NAMES.slice(0, 16));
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
  await create("final", "--game pentago --format knockout --set time=600000", [ANN, BOB]);
  await see('.empty:has-text("Waiting for the start")');
  for (const player of [ANN, BOB]) connectIdlePlayer("final", "pentago", player);
  await matchline("tournament start final");
  await see(".show:has(.pentago-board) .badge.live");
  assert.equal(await page.textContent(".billing"), "Final");
  const [, id] = (await page.textContent(".show .eyebrow")).match(/match (\d+)/);
  await stopServer("SIGKILL");
  await see(".outage:not(:empty)");
  assert.equal(await page.locator(".leaderboard li").count(), 2);
  await startServer("--slots", "0");
  await see('.show:has-text("cut off")');
  const sockets = [ANN, BOB].map((player) => connectIdlePlayer("final", "pentago", player));
  await see(`.show:has(.pentago-board) .eyebrow:not(:has-text("match ${id} ")) .badge.live`);
  await checkAppearance("wall-live");
  await matchline(`player kick ${BOB}`);
  await see(`.champion:has-text("${ANN}")`);
  for (const socket of sockets) socket.destroy();
});

test("the projector goes from one live match to the other, and counts both results", async () => {
  const players = NAMES.slice(4, 8);
  await create("semis", "--game pentago --format knockout --games 1 --set time=600000", players);
  const sockets = players.map((player) => connectIdlePlayer("semis", "pentago", player));
  await visit("tournament/semis");
  for (const player of players) await see(`.standings tr[data-key="${player}"]:not(:has(.badge))`);
  await matchline("tournament start semis");
  await visit("projector/semis");
  const winners = [];
  for (let semifinal = 0; semifinal < 2; semifinal++) {
    await see(".show:has(.pentago-board) .badge.live");
    const [, id] = (await page.textContent(".show .eyebrow")).match(/match (\d+)/);
    const [loser, winner] = (await api(`matches/${id}`)).players;
    winners.push(winner);
    sockets[players.indexOf(loser)].write("@resign\n");
    await see(`.show .result:has-text("${loser}")`);
    sockets[players.indexOf(winner)].write("play pentago tournament=semis\n");
    await see(`.show .eyebrow:not(:has-text("match ${id} ")) .badge.live`);
  }
  assert.equal(await page.textContent(".billing"), "Final");
  for (const winner of winners) await see(`.show:has-text("${winner}")`);
  sockets[players.indexOf(winners[0])].write("@resign\n");
  await see(`.champion:has-text("${winners[1]}")`);
  for (const socket of sockets) socket.destroy();
});

for (const { game, seats, settings } of [
  { game: "tankode", seats: 16, settings: " --set ticks=300" },
  { game: "mafia", seats: 24, settings: "" },
]) {
  test(`the projector fits ${seats} seats of ${game}`, async () => {
    await create(
      game,
      `--game ${game} --format tables --rounds 1 --set seats=${seats}${settings}`,
      NAMES.slice(0, seats),
    );
    await playTournament(game, game, NAMES.slice(0, seats));
    await visit(`projector/${game}`);
    await see(".show .playback");
    await page.keyboard.press("Shift+ArrowRight");
    await checkAppearance(`wall-${game}`);
    await assertFitsProjector(".show, .crews, .town");
    if (game !== "tankode") return;
    const { width, height } = await page.locator(".arena canvas").boundingBox();
    assert.ok(Math.min(width, height) > 0.68 * page.viewportSize().height, "the arena is large");
  });
}
