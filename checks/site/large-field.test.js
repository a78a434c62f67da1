// The pages of a tournament whose field is too large to be fetched or listed whole.

import assert from "node:assert/strict";
import { before, test } from "node:test";

import {
  api,
  checkAppearance,
  matchline,
  organiserLink,
  page,
  see,
  startSite,
  visit,
  writeScratch,
} from "./harness.js";

const ENTRANTS = 1100;

before(async () => {
  await startSite();
  const names = Array.from({ length: ENTRANTS }, (_, index) => `e${index}`);
  const list = writeScratch("class.csv", ["username", ...names].join("\n"));
  await matchline(`player import ${list}`);
  await matchline("tournament create big --game pentago --format swiss --wait 1h");
  await matchline("tournament enter big --everyone");
  await matchline("tournament start big");
});

test("a name is typed to find an entrant, and no page fetches all the standings", async () => {
  const queries = [];
  page.on("request", (request) => {
    const { pathname, searchParams } = new URL(request.url());
    if (pathname === "/api/tournaments/big") queries.push(searchParams);
  });
  const { standings } = await api("tournaments/big");
  const { name } = standings[999];
  await visit("tournament/big");
  await see(`text=These are 1 to 50 of ${ENTRANTS}.`);
  await page.fill('input[aria-label="Entrant"]', "no such");
  await see("text=No entrant is named no such.");
  await page.fill('input[aria-label="Entrant"]', name.toUpperCase());
  await see(`text=place 1000 of ${ENTRANTS}`);
  assert.equal(await page.locator(".ties .tie").count(), 1);
  await checkAppearance("large-field");
  await page.click(".entrants-place a");
  await see(`text=These are 1000 to 1049 of ${ENTRANTS}.`);
  assert.equal(
    await page.locator(".standings tr[data-key]").first().getAttribute("data-key"),
    name,
  );
  await visit("projector/big");
  await see(`.leaderboard .progress:has-text("of ${ENTRANTS}.")`);
  assert.equal(await page.locator(".leaderboard li").count(), 10);
  const limits = queries.map((query) => query.get("standings_limit"));
  assert.deepEqual(new Set(limits), new Set(["0", "10", "50"]));
});

test("the console's long list of players shows the organiser's own change", async () => {
  await page.goto(organiserLink);
  await see(`text=${ENTRANTS} players`);
  await page.fill('[aria-label="Find"]', "e1099");
  await page.getByRole("button", { name: "Manage e1099" }).click();
  await page.getByRole("button", { name: "Ban", exact: true }).click();
  await see('.players tr[data-key="e1099"] .badge.banned');
});
