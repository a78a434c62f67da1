// Drives the page of one match: its faults, its viewers, and its one-file replay.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { inflateSync } from "node:zlib";

import {
  adapter,
  api,
  checkAppearance,
  htmlReplay,
  idOf,
  inRepository,
  LAPTOP,
  longName,
  MARKUP,
  matchline,
  page,
  PROJECTOR,
  restartServer,
  scratch,
  see,
  startSite,
  visit,
} from "./harness.js";
import { count, openFile, openReplay, seeCaption, texts } from "./page-steps.js";
import { GREETING, startMatch } from "./play-steps.js";

const stones = join(scratch, "stones");
let serial = 0;

/** Fills a room, and gives the match's number. `script` is all that a seat sends. */
async function playRoom(request, seats, script) {
  const room = `r${++serial}`;
  const names = Array.from({ length: seats }, (_, number) => longName(`${room}p${number}`));
  const ids = await Promise.all(
    names.map(async (name, number) => {
      const seat = await startMatch(name, `${request} room=${room} seats=${seats}`);
      seat.send(script(number, names));
      await seat.read(/^@end/);
      seat.close();
      return seat.id;
    }),
  );
  return ids[0];
}

before(async () => {
  await matchline(`game new ${stones}`);
  await startSite("--game", stones);
});

const GAMES = {
  pentago: {
    reach: (seat) => seat.read(/^------$/),
    when: /at move [12]/,
    shown: /Start|Move 1/,
    lines: { "bad-reply": MARKUP, "illegal-move": "9 9 0 0" },
  },
  tankode: {
    async reach(seat) {
      seat.send(GREETING + "0 0 0 1/7 0\n".repeat(19));
      for (let tick = 1; tick <= 20; tick++) await seat.read(/^\d+\/\d+ /);
    },
    when: /at tick 20/,
    shown: /Tick 20 /,
    lines: { "bad-reply": MARKUP },
  },
  mafia: {
    async reach(seat) {
      seat.send("\n");
      for (let block = 0; block < 3; block++) await seat.read(/^$/);
    },
    when: /in round 2 of day 0/,
    shown: /Day 0/,
    lines: {},
  },
  stones: {
    reach: (seat) => seat.read(/^\d+ 3$/),
    when: /at frame [12]/,
    shown: /Frame [12]/,
    lines: { "bad-reply": null, "illegal-move": MARKUP },
  },
};

for (const [game, { reach, when, shown, lines }] of Object.entries(GAMES)) {
  for (const fault of ["timeout", "disconnect", "resign", ...Object.keys(lines)]) {
    test(`${fault} in ${game} is at the top of the page and of the file, with its moment and lines`, async () => {
      const clock = fault === "timeout" ? "time=2000 delay=0 startup=0" : "time=60000";
      const seat = await startMatch(longName(`f${++serial}`), `${game} vs=house-random ${clock}`);
      const { id } = seat;
      await reach(seat);
      if (lines[fault]) seat.send(`${lines[fault]}\n`);
      else if (fault === "bad-reply") seat.send(Buffer.from([255, 10]));
      else if (fault === "resign") seat.send("@resign\n");
      await (fault === "disconnect" ? once(seat.socket.end(), "finish") : seat.read(/^@end/));
      for (const open of [() => visit(`match/${id}`), () => openReplay(id)]) {
        await open();
        await see(`.fault:has-text("${seat.name}") :text("Transcript")`);
        assert.equal(await page.textContent(".fault .badge"), fault);
        assert.match(await page.textContent(".fault .why"), when);
        assert.deepEqual(await texts(".fault code"), lines[fault] ? [lines[fault]] : []);
        await page.keyboard.press("End");
        await page.getByText("Go there").press("Enter");
        await page.locator("output", { hasText: shown }).waitFor();
        await see(".moments .at-fault");
        if (game === "tankode")
          await page
            .locator(".sent", { hasText: lines[fault] ?? `(no answer: ${fault})` })
            .waitFor();
        if (game === "mafia") await see(`.talk :text("${seat.name}, in round 2 of day 0,")`);
        const checksAppearance = fault === "timeout" && page.url().startsWith("http");
        if (checksAppearance) await checkAppearance(`fault-${game}`);
        await page.getByText("Transcript", { exact: true }).press("Enter");
        await see(`dialog .is-fault:has-text("${fault}:")`);
        await see("dialog .is-read");
        if (checksAppearance) await checkAppearance(`transcript-${game}`);
        await page.keyboard.press("Escape");
        assert.equal(await count("main img[src=x]"), 0);
        assert.match(await page.textContent(".eyebrow"), /against the house · .*\d{4}/);
      }
      seat.close();
    });
  }
}

/**
 * Every seat has its whole name on the screen, inside the stage, which is no higher than it may be.
 */
async function assertAllSeatsFit(selector, seats) {
  for (const { width, height } of [PROJECTOR, LAPTOP]) {
    await page.setViewportSize({ width, height });
    const fitting = await page.locator(selector).evaluateAll((cards) => {
      const stage = document.querySelector(".stage").getBoundingClientRect();
      const fits = (element) => element.scrollWidth <= element.clientWidth + 1;
      return cards.filter((card) => {
        const { top, bottom } = card.getBoundingClientRect();
        const name = card.querySelector("b");
        const text = new Range();
        text.selectNode(name.firstChild);
        const isWhole =
          text.getBoundingClientRect().right <= name.getBoundingClientRect().right + 1;
        const isInside = top >= stage.top && bottom <= Math.min(stage.bottom + 1, innerHeight);
        const isLegible = parseFloat(getComputedStyle(name).fontSize) >= 10;
        return (
          isWhole &&
          isInside &&
          isLegible &&
          fits(card) &&
          card.scrollHeight <= card.clientHeight + 1
        );
      }).length;
    });
    assert.equal(fitting, seats, `at ${width}×${height}`);
    assert.ok((await page.locator(".stage").boundingBox()).height <= 0.64 * height + 1);
  }
}

test("sixteen tanks fit, a bad first line shows, and the battle ends on its last tick", async () => {
  const id = await playRoom("tankode ticks=300 time=60000", 16, (number) =>
    number < 3 ? "mytank red green blue\n" : GREETING + "0 0 0 1 0\n".repeat(300),
  );
  await visit(`match/${id}?at=299`);
  await seeCaption("Tick 300 · 2.5 s");
  await see('.fault:has-text("at the first line") code:text("mytank red green blue")');
  await page.locator(".crew:not(.wrecked)").last().click();
  const chosen = await page.textContent(".wire b");
  await page.reload();
  await seeCaption("Tick 300 · 2.5 s");
  assert.equal(await page.textContent(".wire b"), chosen);
  assert.equal(await page.textContent(".sent"), "0 0 0 1 0");
  assert.equal(await count(".crew .badge:visible"), 0);
  await page.keyboard.press("End");
  await seeCaption("Tick 300 · the end");
  assert.equal(await page.textContent(".got"), "(the battle is over)");
  assert.equal(await count(".crew .badge:visible"), 16);
  await checkAppearance("sixteen-tanks");
  await assertAllSeatsFit(".crew", 16);
});

test("a link into a long battle fetches only the page that it needs", async () => {
  const id = await playRoom(
    "tankode ticks=5000 idle=0 time=60000",
    2,
    () => GREETING + "0 0 0 1 0\n".repeat(5000),
  );
  const asked = [];
  const note = (request) => asked.push(...(request.url().match(/(?<=frames\?from=)\d+/) ?? []));
  page.on("request", note);
  await visit(`match/${id}?at=4999`);
  await seeCaption("Tick 5000");
  page.off("request", note);
  assert.deepEqual(asked, ["4800"]);
  await page.fill("[type=range]", "1199");
  await seeCaption("Tick 1200");
  await see('.sent:text("0 0 0 1 0")');
  assert.equal(await count(".crew .badge:visible"), 0);
  await visit(`match/${id}?at=99999`);
  await seeCaption("Tick 5000 · the end");
});

test("a one-file replay of a battle unpacks to the very frames of the API", async () => {
  const id = idOf(
    await adapter(
      "tankode --vs house-random --set seats=6 --set ticks=1500 --set seed=4",
      ..."matchline bot tankode --level random --seed 1".split(" "),
    ),
  );
  const pages = await Promise.all(
    [0, 1200].map((from) => api(`matches/${id}/frames?from=${from}`)),
  );
  const frames = pages.flatMap(({ frames }) => frames);
  assert.ok(frames.length > 1200 && frames.some(({ bullets }) => bullets.length > 2));
  const file = await htmlReplay(id);
  await openFile(file, "#1250/2");
  await seeCaption("Tick 1251");
  await see('.crew:nth-child(3)[aria-pressed="true"]');
  const { packed } = JSON.parse(await page.textContent("#replay"));
  const source = readFileSync(inRepository("src/web/site/games/tankode-packing.js"), "base64");
  const { unpackBattle } = await import(`data:text/javascript;base64,${source}`);
  const bytes = (base64) => inflateSync(Buffer.from(base64, "base64"));
  assert.deepEqual(
    packed.flatMap(({ picture, lines }) => unpackBattle(bytes(picture), bytes(lines))),
    frames,
  );

  writeFileSync(file, readFileSync(file, "utf8").replaceAll(/"lines":"[^"]*"/g, '"lines":null'));
  await page.reload();
  await see('.sent:text("left out to keep this file small")');
});

test("a town of 24 fits, its deaths are marked, and its log keeps every line and the reader's place", async () => {
  const id = await playRoom("mafia rounds=20 days=2 time=60000", 24, (number, names) =>
    number === 0 ? "@resign\n" : "say 2\n".repeat(22) + `vote ${names[1]}\n`.repeat(30),
  );
  await visit(`match/${id}?at=18`);
  await seeCaption("Day 0");
  const place = () =>
    page.locator(".talk").evaluate((log) => [log.scrollTop, log.querySelector("p").dataset.key]);
  await page.locator(".talk").evaluate((log) => log.scrollTo(0, 500));
  const before = await place();
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await place(), before);
  await page.getByText("Show earlier lines").click();
  await see('.talk p[data-key="0"]');
  await page.check("[role=switch]");
  await page.click('.moments [title$="lynched"]');
  await seeCaption("Day 1");
  await see(".badge.against");
  await checkAppearance("town-of-24");
  await assertAllSeatsFit(".person", 24);
  await page.keyboard.press("End");
  await assertAllSeatsFit(".person", 24);
});

test("Pentago's result names the colour of the stones", async () => {
  const file = join(scratch, "five.html");
  await matchline(`play pentago ann house bob house-random --html ${file}`);
  await openFile(file);
  await see('.result:text("ann (white) has five in a row")');
  await see('.seat:has-text("bob") :text("black, written x")');
});

test("a live match that a crash cuts off says so, while the next is played", async () => {
  const data = join(scratch, `data${++serial}`);
  await restartServer("SIGKILL", "--data", data);
  const seat = await startMatch(`cut${++serial}`, "tankode vs=house-random time=600000");
  const { id } = seat;
  seat.send(GREETING + "0 0 0 1 0\n".repeat(9));
  await visit(`match/${id}`);
  await seeCaption("Tick 10 ");
  assert.equal(await page.textContent(".sent"), "(not known yet)");
  await page.context().setOffline(true);
  await restartServer("SIGKILL", "--data", data);
  const next = await startMatch(`next${serial}`, "pentago vs=house-random time=600000");
  assert.notEqual(next.id, id);
  await page.context().setOffline(false);
  await see('.cut-off:has-text("has no result")');
  assert.equal(await count(".badge.live"), 0);
  assert.equal(await page.textContent(".sent"), "(not known: the battle stopped here)");
  await page.keyboard.press("ArrowLeft");
  await seeCaption("Tick 9 ");
  await checkAppearance("cut-off");
  next.close();
  await visit("");
});
