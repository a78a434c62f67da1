// The play session belongs to the tab: rooms, invitations, rematches and talk outlast other pages,
// short cuts and restarts.

import assert from "node:assert/strict";
import { afterEach, before, beforeEach, test } from "node:test";

import {
  api,
  checkAppearance,
  newPage,
  page,
  restartServer,
  see,
  startServer,
  startSite,
  stopServer,
} from "./harness.js";
import { count, seeGone } from "./page-steps.js";
import {
  challenge,
  easyGame,
  forgetSession,
  invite,
  loggedIn,
  matchNumber,
  openLobby,
  press,
  resign,
  say,
  seeText,
  takeSeat,
  terminalWith,
  yourMove,
} from "./play-steps.js";

let friend;

async function friendJoins() {
  const { link } = await invite();
  await takeSeat(link, friend);
  await yourMove();
  return link;
}

async function finishGameWithFriend() {
  const link = await friendJoins();
  await resign();
  await seeText("You won", friend);
  return link;
}

before(() => startSite());

beforeEach(async () => {
  await forgetSession();
  friend = await newPage();
});

afterEach(() => friend.context().close());

test("a room is back after the server is stopped and started, with its settings", async () => {
  await openLobby("pentago", { settings: "opening=2" });
  const { link } = await invite();
  await stopServer("SIGTERM");
  await seeText("The wait was cut off");
  await checkAppearance("room-interrupted");
  await startServer();
  await page.reload();
  await seeText("1 of 2 seats");
  assert.doesNotMatch(await page.textContent("body"), /stopping|cut off/);
  await friend.goto(link);
  await seeText("Random first moves: 2", friend);
  await press("Take a seat", friend);
  await yourMove();
  assert.equal(await matchNumber(), await matchNumber(friend));
  // A server that is stopped waits for its matches, and the next test stops it.
  await resign();
  await see(".ending");
});

test("a guest who is back before her host waits for the host's room", async () => {
  await openLobby("mafia", { settings: "rounds=7" });
  const { link } = await invite();
  await takeSeat(link, friend);
  await seeText("2 of 6 seats");
  await stopServer("SIGTERM");
  await seeText("The wait was cut off");
  await page.goto("about:blank");
  const refused = new Promise((resolve) =>
    friend.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => payload.includes("no-room") && resolve()),
    ),
  );
  await startServer();
  await refused;
  await page.goBack();
  await seeText("2 of 6 seats", friend);
  await press("Start with house bots");
  await seeText("Round 1 of 7", friend);
});

test("a room and a challenge stay open while the visitor reads other pages", async () => {
  await openLobby("pentago");
  const { link } = await invite();
  await page.click('.top a:text("Games")');
  await page.click('a[href="#/game/pentago"]');
  await see('.play-bar:has-text("Your room for Pentago is open")');
  await seeText("How it is played");
  await checkAppearance("bar-room");
  await takeSeat(link, friend);
  await see('.play-bar:has-text("It is your move") .turn-clock');
  await page.getByText("Go to the match").click();
  await resign();
  await press("New game");

  const dan = await loggedIn("dan");
  await challenge("dan");
  await dan.read(/^@challenged/);
  await page.click('.top a:text("Ladder")');
  await see('.play-bar:has-text("Waiting for dan")');
  dan.type("decline");
  await see('.play-bar:has-text("dan has declined")');
  dan.close();
});

test("a rematch reaches a guest who has opened the replay", async () => {
  await openLobby("pentago");
  await finishGameWithFriend();
  await page.getByRole("link", { name: "Replay" }).click();
  await see(".playback");
  await press("Rematch", friend);
  await seeText("to accept the rematch", friend);
  await see('.invitation:has-text("asks for a rematch"):has-text("The usual settings")');
  await press("Accept");
  await yourMove(friend);
  await see(".at-table:not(:has(.ending))");
  assert.equal(await matchNumber(), await matchNumber(friend));
});

test("a rematch reaches a guest whose connection is cut at that moment", async () => {
  const link = { isCut: false };
  await friend.routeWebSocket(/\/ws$/, (near) => {
    if (link.isCut) return near.close();
    const far = near.connectToServer();
    link.cut = () => Promise.all([far.close(), near.close()]);
  });
  await openLobby("pentago");
  await finishGameWithFriend();
  // Once the page has sent a command, the server knows that the result has arrived.
  await say("well played", friend);
  await see('.chat:has-text("well played")');
  link.isCut = true;
  await link.cut();
  await friend.locator(".outage:not(:empty)").waitFor();
  await press("Rematch");
  await seeText("to accept the rematch");
  link.isCut = false;
  await press("Accept", friend);
  await yourMove(friend);
});

test("three meet again in a rematch, and talk meanwhile", async () => {
  await openLobby("mafia", { settings: "days=1 rounds=1" });
  const { link, room } = await invite();
  const kit = terminalWith(`login kit\njoin ${room}`);
  await takeSeat(link, friend);
  await seeText("3 of 6 seats");
  await press("Start with house bots");
  await kit.read(/^@start/);
  kit.type("@resign");
  await Promise.all([resign(), resign(friend)]);
  await kit.read(/^@end/);
  const first = await matchNumber();
  await press("Rematch");
  await seeText("asks for a rematch", friend);
  await press("Stop waiting");
  await seeGone(".invitation", friend);
  await press("Rematch");
  await seeText("1 of 6 players are in for the rematch");
  await say("again?");
  await kit.read(/^@said .* in=match text=again\?/);
  await press("Accept", friend);
  kit.type("leave");
  await seeText("2 of 6 players are in for the rematch. Not at the table: kit.");
  assert.equal(await count(".invitation"), 0);
  await press("Start with house bots", friend);
  await see(".neighbours");
  assert.ok((await matchNumber()) > Number(first));
  assert.equal(await matchNumber(), await matchNumber(friend));
  kit.close();
});

test("a request that is made during an outage shows, and can be taken back", async () => {
  await openLobby("pentago");
  await see('.audience:has-text("in the lobby")');
  await stopServer("SIGKILL");
  await see(".outage:not(:empty)");
  await press("Play the house");
  await seeText("as soon as the server answers");
  await press("Stop waiting");
  await startServer();
  await invite();
  assert.equal((await api("overview")).live_count, 0);
});

test("a rematch with someone who has gone says so", async () => {
  await openLobby("pentago");
  const { room } = await invite();
  const eve = terminalWith(`login eve\njoin ${room}`);
  await resign();
  await eve.read(/^@end/);
  eve.type("quit");
  await eve.read(/^@bye/);
  await press("Rematch");
  await see('.notice:text-is("eve has left.")');
});

test("an invitation that is used or abandoned invites nobody", async () => {
  await openLobby("pentago", { name: "hostess" });
  const { link } = await invite();
  await friend.goto(link);
  await seeText("Pentago with hostess", friend);
  await press("Stop waiting");
  await seeText("Nobody is waiting in this room", friend);
  assert.doesNotMatch(await friend.textContent("main"), /You are invited|Take a seat/);

  const used = await finishGameWithFriend();
  await press("New game", friend);
  await seeText("Invite a friend", friend);
  await friend.goto(used);
  await seeText("Nobody is waiting in this room", friend);
  await page.goto(used);
  await seeText("Nobody is waiting in this room");
  await checkAppearance("invitation-closed");
  await page.getByText("Play someone else").click();
  await see('.audience:has-text("at this table")');
});

test("talk stays with the table, says who hears it, and is seen on any page", async () => {
  const stranger = await loggedIn("stranger");
  await openLobby("pentago", { name: "gil" });
  await see('.audience:has-text("in the lobby"):has-text("stranger")');
  const { link } = await invite();
  await see('.audience:text("Nobody else is in this room to hear you.")');
  for (let line = 1; line <= 10; line++) await say(`line ${line}`);
  await friend.goto(link);
  await friend.getByLabel("Your name").fill("hal");
  assert.ok(await friend.getByLabel("Say something").isHidden());
  await press("Take a seat", friend);
  await resign();
  await see(".ending");
  await see('.audience:text("Heard by everyone at this table: hal.")');
  await say("a secret");
  await friend.locator('.chat p:text("a secret")').waitFor();
  await say("another", friend);
  await see('.chat p:text("another")');
  const { y, height } = await page.locator(".chat p").last().boundingBox();
  const log = await page.locator(".chat").boundingBox();
  const bottom = Math.min(log.y + log.height + 1, page.viewportSize().height);
  assert.ok(y >= log.y && y + height <= bottom, "the new line is on the screen");
  await checkAppearance("table-talk");
  await page.getByRole("link", { name: "Replay" }).click();
  await say("look at this", friend);
  await see('.toast:text("hal: look at this")');

  await friend.getByLabel("Say something").fill("a draft");
  await press("New game", friend);
  await friend.locator('.audience:has-text("in the lobby")').waitFor();
  assert.equal(await friend.getByLabel("Say something").inputValue(), "");
  await say("hello all", friend);
  await see('.toast:text("hal: hello all")');
  await stranger.read(/^@said/);
  assert.deepEqual(
    stranger.heard.filter((line) => line.startsWith("@said")),
    ["@said from=hal in=lobby text=hello all"],
  );
  stranger.close();

  await page.click('.top a:text("Play")');
  await see('.audience:text("Nobody else is at this table to hear you.")');
  await restartServer("SIGKILL");
  await see('.audience:text("This table has closed.")');
  assert.ok(await page.getByLabel("Say something").isDisabled());
});

test("a double click neither resigns nor accepts twice", async () => {
  await openLobby("pentago", { name: "ivy" });
  await press("Use this name");
  await seeText("You are here as ivy");
  const jo = terminalWith("login jo\nchallenge ivy");
  await page.getByRole("button", { name: "Accept" }).dblclick();
  await seeText("Waiting for jo");
  assert.equal(await count(".notice"), 0);
  await page.getByRole("button", { name: "Resign" }).dblclick();
  jo.type("0 0 3 1");
  await yourMove();
  assert.equal((await api(`matches/${await matchNumber()}`)).live, true);
  await press("Yes, resign");
  await see(".ending.loss");
  jo.close();
});

test("a paused battle shows the time that is left, through a reload", async () => {
  await easyGame("tankode", { tab: friend });
  await seeText("If the clock runs out first, you lose", friend);
  const seconds = async () => {
    const [minutes, rest] = (await friend.textContent(".turn-clock")).split(":");
    return 60 * minutes + Number(rest);
  };
  const atFirst = await seconds();
  // Ten minutes, and the bank of ten seconds.
  assert.ok(atFirst > 580 && atFirst <= 610, `${atFirst} s`);
  await friend.clock.setFixedTime(Date.now() + 560_000);
  await friend.reload();
  await friend.locator(".turn-clock.urgent").waitFor();
  assert.ok(Math.abs(atFirst - 560 - (await seconds())) < 10);
});
