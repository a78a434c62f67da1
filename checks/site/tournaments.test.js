// The tournament page in every format, and the projector's replays of those tournaments.

import assert from "node:assert/strict";
import { before, test } from "node:test";

import { pointsText } from "../../src/web/site/tournament/formatting.js";
import { checkAppearance, createTournament, matchline, page, see, visit } from "./harness.js";
import { count, seeGone, texts } from "./page-steps.js";
import { NAMES, playTournament, report, startWithClass } from "./tournament-steps.js";

const [ANN, BOB, CY] = NAMES;

async function column(title) {
  const index = (await texts(".standings th")).indexOf(title);
  assert.ok(index >= 0, `there is a column ${title}`);
  return texts(`.standings td:nth-child(${index + 1})`);
}

before(startWithClass);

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
  assert.equal(await count(".command"), 0);
  await page.fill(".field", "ann");
  await see(`.command:has-text("--join"):has-text("/ann'")`);
  await see('.command:has-text("--submit DIR -- ./your-bot")');
  assert.ok(await page.$eval(".field", (field) => field === document.activeElement));
  await checkAppearance("entering");
});

test("a hosted tournament invites only its entrants, and only until its deadline", async () => {
  await createTournament("closed", "--game pentago --format swiss --hosted --deadline 2h", [
    ANN,
    BOB,
  ]);
  await visit("tournament/closed");
  await page.fill(".field", "outsider");
  await see('p:text("outsider is not entered")');
  assert.equal(await count('.command, a:text("Hand in from")'), 0);
  await page.fill(".field", ANN);
  await see('.command:has-text("--submit")');
  await matchline("tournament edit closed --deadline 1s");
  await see('.progress:has-text("The deadline for hand-ins was")');
  assert.equal(await count('.command, a:text("Hand in from")'), 0);
});

test("a hosted tournament with nobody entered says that it takes every bot", async () => {
  await matchline("tournament create everyone --game pentago --format swiss --hosted");
  await visit("tournament/everyone");
  await see('.command:has-text("--submit")');
  const text = await page.textContent("main");
  assert.match(text, /every bot that is handed in/);
  assert.doesNotMatch(text, /(0|No) entrants/);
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
  await createTournament("swiss", "--game pentago --format swiss --rounds 3", NAMES.slice(0, 6));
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
  await createTournament(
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
  await createTournament(
    "town",
    "--game mafia --format tables --rounds 2 --wait 6s",
    NAMES.slice(0, 6),
  );
  await playTournament("town", "mafia", NAMES.slice(0, 5));
  assert.deepEqual(await texts(".tie .forfeit"), ["F −1", "F −1"]);
  assert.equal((await column("Points")).at(-1), "−2");
  await see('small:has-text("a forfeit gives −1")');
  await checkAppearance("mafia-tables");
});

test("a bracket names its byes, and the projector crowns nobody before the final is shown", async () => {
  await createTournament("cup", "--game pentago --format knockout", [ANN, BOB, CY]);
  await playTournament("cup", "pentago", [ANN, BOB, CY]);
  const { bracket, champion, fixtures } = await report("cup");
  assert.match(await page.textContent(".bracket .tie"), new RegExp(`^${ANN}.*Bye$`));
  assert.deepEqual(await column("Rounds won"), ["2", "1", "0"]);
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
    assert.equal(await count(".champion"), 0);
    if (index === 0) await checkAppearance("wall-replay");
    await page.keyboard.press("End");
    await see(".interlude .bracket");
  }
  await see(`.champion:has-text("${champion}")`);
  await page.reload();
  await see(`.champion:has-text("${champion}")`);
  await checkAppearance("wall-champion");

  await matchline(`tournament void cup ${played.at(-1).match}`);
  await seeGone(".champion");
  await visit("tournament/cup");
  await see(`.voided a:text("#${played.at(-1).match}")`);
  assert.equal(await count(".champion"), 0);
});

test("a round robin shows its rounds, and its matches and players lead back to it", async () => {
  await createTournament(
    "little",
    "--game pentago --format round-robin --games 1",
    NAMES.slice(0, 4),
  );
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
    assert.equal(await count(".show .result:visible, .badge.finished"), 0);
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
