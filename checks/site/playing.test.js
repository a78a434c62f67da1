// A visitor plays in the browser: each game, each kind of opponent, and through reloads, restarts
// and freezes.

import assert from "node:assert/strict";
import { join } from "node:path";
import { before, beforeEach, test } from "node:test";

import {
  adapter,
  api,
  checkAppearance,
  freezeServer,
  houseBot,
  longName,
  MARKUP,
  matchline,
  newPage,
  page,
  PHONE,
  scratch,
  see,
  startServer,
  startSite,
  stopServer,
  visit,
} from "./harness.js";
import { count, seeNoOutage, texts } from "./page-steps.js";
import {
  challenge,
  easyGame,
  forgetSession,
  invite,
  matchNumber,
  move,
  openLobby,
  press,
  resign,
  say,
  seeText,
  stonesOn,
  terminal,
  terminalWith,
  yourMove,
} from "./play-steps.js";

// A page that is closed holds its name for as long as it could resume, so tests do not share names.
const [ANN, BOB, COP, HOST, KEYS, TANK] = ["ann", "bob", "cop", "host", "keys", "tank"].map(
  longName,
);
/** In a tank's row of a Tankode frame. */
const TURRET_COLUMN = 3;
const stones = join(scratch, "stones");
const flags = ["--game", stones, "--slots", "1"];

before(async () => {
  await matchline(`game new ${stones}`);
  await startSite(...flags);
});

beforeEach(forgetSession);

test("the site leads to Pentago against the house, played to its end by clicking", async () => {
  await visit("game/mafia");
  assert.equal(await page.getByText("Play in the browser").getAttribute("href"), "#/play/mafia");
  await visit("");
  await see('h1:text("Where bots come to play")');
  await checkAppearance("play-home");
  await page.getByText("Play in the browser").click();
  await seeText("Nobody is waiting");
  await checkAppearance("play-lobby");
  await press("Play the house");
  for (;;) {
    await see(".ending, .own-turn");
    if (await page.isVisible(".ending")) break;
    await move();
  }
  const { results, faults } = await api(`matches/${await matchNumber()}`);
  assert.deepEqual({ results, faults }, { results: ["loss", "win"], faults: [null, null] });
  await see('.ending:has-text("You lost")');
  await see(".stone.five");
  await checkAppearance("play-pentago-end");
  await page.reload();
  await press("Rematch");
  await yourMove();
  assert.equal(await stonesOn(), 1, "the house begins the rematch");
});

test("Pentago works by keyboard, and the seat outlasts a reload and a visit to another page", async () => {
  await easyGame("pentago", { name: KEYS });
  await yourMove();
  const id = await matchNumber();
  for (const key of ["Enter", "Escape", "ArrowLeft", "ArrowUp", "Enter"])
    await page.keyboard.press(key);
  await seeText("Now turn a quadrant");
  await checkAppearance("play-pentago");
  for (const key of ["ArrowRight", "Enter"]) await page.keyboard.press(key);
  await page.reload();
  await yourMove();
  assert.equal(await stonesOn(), 2);
  assert.equal((await api(`matches/${id}/frames`)).frames[1].move, "1 1 0 1");
  await page.click('.top a:text("Games")');
  await page.reload();
  await page.click('.top a:text("Play")');
  await move();
  await yourMove();
  assert.equal(await stonesOn(), 4);
  await resign();
  await see(`.ending.loss:has-text("${KEYS} resigned")`);
  await page.getByRole("link", { name: "Replay" }).click();
  await see(".playback");
  assert.match(page.url(), new RegExp(`match/${id}`));
});

test("a friend joins by link, talks, loses to a fifth stone, and accepts a rematch", async () => {
  await openLobby("pentago", { name: ANN });
  const { link } = await invite();
  await checkAppearance("play-room");
  await page.reload();
  await seeText("1 of 2 seats");
  const friend = await newPage();
  await friend.goto(link);
  await friend.getByLabel("Your name").fill(ANN);
  await press("Take a seat", friend);
  await friend.locator(`.notice:has-text("${ANN}")`).waitFor();
  await friend.getByLabel("Your name").fill(BOB);
  await press("Take a seat", friend);
  await seeText(`Waiting for ${ANN}`, friend);
  await say(MARKUP, friend);
  await see(`.chat p:has-text("${MARKUP}")`);
  for (const column of [0, 1, 2, 3]) {
    await move(page, String(column));
    await move(friend, String(6 + column));
  }
  await move(page, "4");
  await see('.ending:has-text("You won")');
  await seeText("You lost", friend);
  await press("Rematch", friend);
  await see(`.invitation:has-text("${BOB} asks for a rematch")`);
  await checkAppearance("play-rematch");
  await press("Accept");
  await yourMove(friend);
  await friend.context().close();
});

test("a person with nc challenges the page, is declined, and meets it in a listed room", async () => {
  await openLobby("pentago", { name: "cat" });
  await press("Use this name");
  await seeText("You are here as cat");
  const dan = terminalWith("login dan\nchallenge cat");
  await press("Decline");
  await dan.read(/^@unqueued reason=declined/);
  dan.type("meet pentago room=ours");
  await press("Join ours");
  await dan.read(/Your move as o/);
  dan.type("5 0 0 0");
  await move(page, "0");
  assert.equal(await dan.read(/^x/), "x----o");
  dan.type("resign");
  await see('.ending.win:has-text("dan resigned")');
  dan.close();
});

test("an adapter's bot joins the page's room, and another takes its challenge", async () => {
  for (const isRoom of [true, false]) {
    await openLobby("pentago");
    const place = isRoom ? `--room ${(await invite()).room}` : "--accept-challenges --games 1";
    const bot = adapter(`pentago --name robot ${place}`, ...houseBot("pentago"));
    if (!isRoom) await press("Challenge robot");
    await move();
    await yourMove();
    assert.equal(await stonesOn(), 2);
    await resign();
    assert.match(await bot, /result=win/);
    await press("New game");
  }
});

test("a hosted bot is challenged from its player's page", async () => {
  await adapter(`stones --name ${HOST} --submit ${stones}`, "python3", "bot.py");
  await visit(`player/${HOST}`);
  await seeText("Challenge this bot");
  await checkAppearance("play-player");
  await page.getByText("Challenge this bot at Stones").click();
  await press("Challenge");
  await press("1");
  await see(`.spectator :text("${HOST} takes")`);
  await resign();
  await see(".ending.loss");
  assert.deepEqual((await api(`matches/${await matchNumber()}`)).versions, [null, 1]);
});

test("a hosted tournament says when the server has too few slots for it", async () => {
  for (const name of ["one", "other"])
    await adapter(`stones --name ${name} --submit ${stones}`, "python3", "bot.py");
  await matchline("tournament create short --game stones --format round-robin --hosted");
  await matchline("tournament start short");
  await visit("tournament/short");
  await see('.notice:has-text("It is held up")');
  await matchline("tournament cancel short");
});

test("a refusal is shown in the form's words, and the lobby stays usable", async () => {
  await openLobby("pentago", { settings: "opening=99" });
  await press("Play the house");
  await see('.notice:has-text("Random first moves cannot be")');
  await page.getByLabel("Random first moves").fill("4");
  await challenge("nobody");
  await see('.notice:has-text("nobody")');
  await press("Play the house");
  await yourMove();
  assert.equal(await stonesOn(), 4);
  assert.equal(await count(".notice"), 0);
});

test("a registered name needs its token, which may be pasted with spaces", async () => {
  const owner = terminalWith("@register member");
  const [, token] = (await owner.read(/token=/)).match(/token=(\S+)/);
  owner.close();
  await easyGame("pentago", { name: "member" });
  await see('.notice:has-text("token")');
  await page.getByText("My name is registered").click();
  await page.getByLabel("Token, if the name is registered").fill(` ${token} `);
  await press("Easy game");
  await yourMove();
  const id = await matchNumber();
  await resign();
  await see(".ending.loss");
  assert.deepEqual(
    (await api("matches?player=member")).matches.map(({ match }) => String(match)),
    [id],
  );
});

test("Pentago and Tankode are played by touch on a phone", async () => {
  const phone = await newPage({
    hasTouch: true,
    isMobile: true,
    viewport: PHONE,
  });
  const tap = (name) => phone.getByRole("button", { name, exact: true }).tap();
  await openLobby("pentago", { tab: phone });
  await tap("Easy game");
  await yourMove(phone);
  await phone.locator('.cell[data-cell="7"]').tap();
  await tap("Turn the top left quadrant clockwise");
  await phone.locator(".cell .stone").nth(1).waitFor();
  assert.equal((await api(`matches/${await matchNumber(phone)}/frames`)).frames[1].move, "1 1 0 1");
  await resign(phone);
  await tap("New game");

  await openLobby("tankode", { tab: phone, settings: "idle=0 field=30x30 start=15,5,0;28,28,0" });
  await tap("Easy game");
  await seeText("Any control starts the battle", phone);
  const frames = async () => (await api(`matches/${await matchNumber(phone)}/frames`)).frames;
  await tap("Gun left");
  let turrets = [];
  const hasTurnedAndStopped = () => turrets.at(-1) > 0 && turrets.at(-1) === turrets.at(-30);
  while (!hasTurnedAndStopped()) {
    turrets = (await frames()).map(({ tanks }) => tanks[0][TURRET_COLUMN]);
    assert.ok(turrets.length < 1000, "the gun turns, and stops once the finger is lifted");
  }
  await phone.context().close();
});

test("a game from a folder is played in a console beside its frames", async () => {
  await openLobby("stones");
  await press("Play the house");
  await see('.console .hint:has-text("How many do you take?")');
  await see('.spectator pre:has-text("o o o")');
  await page.getByLabel("Your reply").fill("@quit");
  await press("Send");
  await see('.own-turn:has-text("Take from 1 to 3")');
  await page.reload();
  await see('.console .sent:text("@quit")');
  await checkAppearance("play-console");
  for (let prompts = 1; ; prompts++) {
    await page.waitForFunction(
      (count) =>
        document.querySelector(".ending") ||
        document.querySelectorAll(".console .read").length >= count,
      prompts,
    );
    if (await page.isVisible(".ending")) break;
    await page.getByLabel("Your reply").fill("1");
    await press("Send");
  }
  await see('.ending:has-text("took the last stone")');
  await see('.spectator pre:text("(no stones)")');
});

test("Tankode is driven by keys and by buttons, and goes on after a reload", async () => {
  await easyGame("tankode", { name: TANK, settings: "idle=0 field=30x30 start=15,5,0;28,28,0" });
  await seeText("Any control starts the battle");
  const id = await matchNumber();
  /** Waits for a public frame in which the visitor's tank meets the condition. */
  async function until(condition) {
    for (;;) {
      const { frames } = await api(`matches/${id}/frames`);
      if (
        frames.some(({ tanks: [[x, y, body, turret]], bullets }) =>
          condition({ x, y, body, turret, bullets }),
        )
      )
        return;
    }
  }
  await page.keyboard.down("ArrowUp");
  await until(({ x, y }) => x === 15_000 && y > 5500);
  await page.keyboard.up("ArrowUp");
  await press("Slow motion");
  await page.keyboard.down("Space");
  await until(({ bullets }) => bullets.some(([, , , owner]) => owner === 0));
  await page.keyboard.up("Space");
  await page.reload();
  await seeText("Paused");
  await see(".arena canvas");
  await checkAppearance("play-tankode");
  await page.getByRole("button", { name: "Gun left" }).click();
  await until(({ body, turret }) => body === 0 && turret > 0 && turret < 500);
  await page.getByRole("button", { name: "Right", exact: true }).click();
  await until(({ body }) => body > 500);
  await resign();
  await see(".ending.loss");
});

test("the visitor's own tank is the chosen one, whichever its seat", async () => {
  const first = terminalWith("login first-tank\nmeet tankode room=yard seats=2 idle=0");
  await first.read(/^@queued/);
  const name = longName("second");
  await openLobby("tankode", { name });
  await press("Join yard");
  const chosen = () => page.locator(".crew[aria-pressed=true] b").textContent();
  assert.match(await chosen(), new RegExp(`^${name}`));
  assert.deepEqual((await api(`matches/${await matchNumber()}`)).players, ["first-tank", name]);
  await page.reload();
  assert.match(await chosen(), new RegExp(`^${name}`));
  await page.locator(".crew").first().click();
  assert.match(await chosen(), /^first-tank/);
  await resign();
  first.type("stop");
  await see(`.ending.loss:has-text("${name} resigned")`);
  first.close();
});

test("the autopilot fights a battle to its end", async () => {
  await easyGame("tankode", { settings: "ticks=360 seed=1 field=6x6" });
  await seeText("Any control starts the battle");
  await page.keyboard.down("f");
  await see(".ending");
  await page.keyboard.up("f");
  const { faults, reason } = await api(`matches/${await matchNumber()}`);
  assert.deepEqual({ faults, reason }, { faults: [null, null], reason: "tick-limit" });
});

test("Mafia is played with buttons, and others' roles never reach the page", async () => {
  const received = [];
  const noteSocket = (socket) =>
    socket.on("framereceived", ({ payload }) => received.push(payload));
  const noteAnswer = (response) =>
    response.url().includes("/api/matches") && received.push(response.text().catch(() => ""));
  page.on("websocket", noteSocket).on("response", noteAnswer);
  // The people at the terminals do nothing of their own, and only the first of them knows the
  // roles.
  const names = ["don", "eve", "doc", longName("vil"), "val"];
  const others = names.map(() => terminal());
  for (const [seat, other] of others.entries()) {
    const settings = seat === 0 ? "rounds=3 roles=mafia,mafia,doctor,villager,villager,cop" : "";
    other.type(`login ${names[seat]}\nmeet mafia room=town ${settings}`);
    await other.read(/^@queued/);
  }
  await openLobby("mafia", { name: COP });
  await press("Join town");
  await seeText("You are the cop.");
  for (const other of others) other.type("pass");
  await page.getByLabel("What to say").selectOption({ label: "I trust this player:" });
  await page.getByLabel("About whom").selectOption("doc");
  await press("Say it");
  await see('.speech:has-text("I trust this player: doc")');
  await press("End my day");
  await see(".town.night");
  await see('.talk-box:has(fieldset:disabled):has-text("There is no talk at night")');
  await page.reload();
  await see(".town.night");
  await checkAppearance("play-mafia-night");
  await press("Investigate don");
  for (const other of others.slice(0, 3)) other.type("val");
  await see('.neighbour[data-key=don] .badge:text("mafia")');
  for (const other of others) other.type("vote don\npass");
  await press("Vote for no one");
  await see(`.speech:has-text("${COP} votes to lynch no one")`);
  await checkAppearance("play-mafia");
  await press("Vote to lynch don");
  await see('.speech:has-text("votes to lynch don") >> nth=5');
  await press("Listen");
  await see(".neighbour.gone[data-key=don]");
  await press("Investigate doc");

  const everything = (await Promise.all(received)).join("\n");
  assert.match(everything, /"told"/, "the public frames were looked at");
  assert.match(everything, /"suspect":"don","is_mafia":true/, "the seat's view was looked at");
  assert.doesNotMatch(
    everything,
    /"roles":\[|roles=|"seed"|seed=|"allies":\["|wants to kill|protects|"doctor"|: doctor/,
  );
  assert.deepEqual(await texts(".neighbour .badge"), ["mafia", "dead", "you", "cop"]);
  page.off("websocket", noteSocket).off("response", noteAnswer);

  others[1].type(COP);
  others[2].type("doc");
  await seeText("You were killed in the night");
  await see('.spectator .town h2:has-text("Day 2")');
  await checkAppearance("play-mafia-out");
  for (const other of others.slice(1)) other.type("vote eve\npass");
  await see('.ending.win:has-text("the mafia were don, eve")');
  for (const other of others) other.close();
});

test("house bots fill a room, and a mafioso sees its allies", async () => {
  const roles = [...Array(4).fill("mafia"), "cop", "doctor", ...Array(6).fill("villager")];
  await openLobby("mafia", { settings: `seats=12 wording=controller roles=${roles}` });
  await invite();
  await press("Start with house bots");
  await seeText("You are in the mafia.");
  assert.deepEqual(await texts(".neighbour .badge"), ["you", ...Array(4).fill("mafia")]);
  await press("End my day");
  await page
    .getByRole("button", { name: /^Kill / })
    .last()
    .click();
  await seeText("Dawn of day 1.");
  await checkAppearance("play-mafia-crowd");
});

test("a move made over a dead link arrives once, on the next", async () => {
  const tab = await newPage();
  const links = [];
  let noticed;
  await tab.routeWebSocket(/\/ws$/, async (near) => {
    // The notice goes as soon as the next link answers.
    await noticed;
    const link = { isDead: false };
    const far = near.connectToServer();
    near.onMessage((message) => link.isDead || far.send(message));
    far.onMessage((message) => link.isDead || near.send(message));
    far.onClose(() => link.isDead || near.close());
    links.push(link);
  });
  await easyGame("pentago", { tab });
  await yourMove(tab);
  links.at(-1).isDead = true;
  noticed = see('.outage:has-text("not answering")', tab);
  await move(tab);
  await noticed;
  await yourMove(tab);
  assert.equal(await stonesOn(tab), 2);
  assert.equal(await tab.textContent(".outage"), "");
  await tab.context().close();
});

test("a duplicated tab takes the seat, and the first one says so", async () => {
  await easyGame("pentago");
  await yourMove();
  const [copy] = await Promise.all([
    page.waitForEvent("popup"),
    page.evaluate(() => void open(location.href)),
  ]);
  await see('.notice:has-text("Another tab has taken over")');
  await move(copy);
  await yourMove(copy);
  await copy.close();
});

test("a frozen server is noticed, and the match goes on afterwards", async () => {
  await easyGame("pentago");
  await yourMove();
  await freezeServer(async () => {
    await move();
    await see('.outage:has-text("not answering")');
  });
  await yourMove();
  await seeNoOutage();
  assert.equal(await stonesOn(), 2);
});

test("a stopped server aborts the match, a killed one loses it, and a room outlasts a kill", async () => {
  const host = await newPage();
  await openLobby("pentago", { tab: host });
  await easyGame("pentago", { name: "fay" });
  await yourMove();
  // The second signal aborts the matches.
  await Promise.all(["SIGTERM", "SIGINT"].map(stopServer));
  await see('.ending:has-text("Aborted, with no result")');
  await startServer(...flags);
  await press("Play again");
  await yourMove();
  const { link } = await invite(host);
  await stopServer("SIGKILL");
  await see(".outage:not(:empty)");
  await startServer(...flags);
  await see('.ending:has-text("The match was lost with the server")');
  await checkAppearance("play-lost");
  assert.equal(await count(".cell[aria-disabled=false]"), 0);
  await page.goto(link);
  await seeText("You are invited");
  await checkAppearance("play-invited");
  await press("Take a seat");
  await see(".pentago-board");
  assert.equal(await matchNumber(), await matchNumber(host));
  await host.context().close();
});
