// A person's page is sent values, and words them itself.

import assert from "node:assert/strict";
import { before, beforeEach, test } from "node:test";

import {
  api,
  checkAppearance,
  inRepository,
  longName,
  newPage,
  page,
  see,
  startSite,
  visit,
} from "./harness.js";
import { count } from "./page-steps.js";
import {
  challenge,
  easyGame,
  forgetSession,
  loggedIn,
  matchNumber,
  move,
  openLobby,
  press,
  resign,
  seeText,
  terminalWith,
  yourMove,
} from "./play-steps.js";

const TERMINAL_WORDING = /\w=\w|\([ox]\)|\[TOKEN\]|\b(type|login|who lists)\b|deserializ/i;
const assertWordedForBrowser = async () =>
  assert.doesNotMatch(await page.innerText("body"), TERMINAL_WORDING);

before(() => startSite("--game", inRepository("examples/games/connect-four")));

beforeEach(forgetSession);

test("Mafia and Tankode are played with every sentence of the server's garbled", async () => {
  const tab = await newPage();
  const garbled = (line) =>
    /^(@(view|hello|ping) |$)/.test(line)
      ? line
      : line.replace(/ text=.*/, " text=Kauderwelsch").replace(/^[^@].*/, "Kauderwelsch");
  await tab.routeWebSocket(/\/ws$/, (near) => {
    const far = near.connectToServer();
    far.onMessage((message) => near.send(message.split("\n").map(garbled).join("\n")));
  });
  const roles = "roles=cop,mafia,mafia,doctor,villager,villager";
  await easyGame("mafia", { tab, settings: `${roles} seed=1` });
  await seeText("You are the cop.", tab);
  await press("End my day", tab);
  await press("Investigate house-random", tab);
  await seeText("You have found that house-random is in the mafia.", tab);
  await resign(tab);
  await press("New game", tab);

  await easyGame("tankode", { tab, settings: "ticks=120" });
  await seeText("Any control starts the battle", tab);
  await tab.keyboard.press("w");
  await tab.locator(".ending").waitFor();
  assert.equal((await api(`matches/${await matchNumber(tab)}`)).reason, "tick-limit");
  await tab.context().close();
});

test("a villager sees the night, though bots are through with it at once", async () => {
  const roles = `roles=villager,${"mafia,".repeat(4)}cop,doctor${",villager".repeat(5)}`;
  await openLobby("mafia", { name: "G10", settings: `seats=12 ${roles} seed=1` });
  await press("Play the house");
  await seeText("You are a villager.");
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    await page.getByLabel("About whom").selectOption("house-strong-10");
    await page.getByLabel("To whom").selectOption("house-strong-11");
    const cut = await page.$$eval(".composer select:not(:first-child)", (lists) =>
      lists.filter((list) => {
        const ruler = document.createElement("canvas").getContext("2d");
        ruler.font = getComputedStyle(list).font;
        return ruler.measureText(list.selectedOptions[0].text).width > list.clientWidth - 30;
      }),
    );
    assert.equal(cut.length, 0, `the lists show whole names at ${width}`);
    const spilling = await page.$$eval(".avatar", (faces) =>
      faces
        .filter((face) => face.firstChild.offsetWidth > 0.88 * face.offsetWidth)
        .map((face) => face.textContent),
    );
    assert.deepEqual(spilling, []);
  }
  await press("End my day");
  await see('.town.night h2:text("Night 0")');
  await seeText("It is night, and you sleep until dawn.");
  await see('.town.day h2:text("Day 1")');
  await see('.heard :text("Night 0 falls.")');
  await assertWordedForBrowser();
});

test("Connect Four is played by clicking its columns, or its buttons", async () => {
  await openLobby("connect-four", { settings: "height=4" });
  const rival = await loggedIn("rival");
  await challenge("rival");
  await rival.read(/^@challenged/);
  rival.type("accept");
  /** Clicks the picture as a person would, by where the column is drawn. */
  async function drop(column) {
    await see(".targets rect");
    const { x, y, width, height } = await page.locator(".picture img").boundingBox();
    await page.mouse.click(x + (width * (column - 0.5)) / 7, y + height / 2);
  }
  async function reply(column) {
    const offer = await rival.read(/Your choices/);
    rival.type(column);
    return offer;
  }
  await drop(1);
  assert.match(await reply("1"), /1, 2, 3, 4, 5, 6, 7$/);
  await drop(1);
  await reply("1");
  await see('.choices button:first-child:text("2")');
  assert.equal(await count('.targets [data-choice="1"]'), 0, "column 1 is full");
  await page.reload();
  await see(".targets rect");
  await assertWordedForBrowser();
  await checkAppearance("play-connect-four");
  await drop(2);
  await reply("7");
  await page
    .getByRole("button", { name: "3", exact: true })
    .and(page.locator("[aria-disabled=false]"))
    .click();
  await reply("7");
  await drop(4);
  await see('.ending.win:has-text("has four in a row")');
  rival.close();
});

test("challenges, refusals and results are worded for a browser", async () => {
  const name = longName("reader");
  await openLobby("pentago", { name });
  await challenge("nobody");
  await see('.notice:has-text("nobody is not here")');
  await assertWordedForBrowser();
  const kim = terminalWith(`login kim\nchallenge ${name} tankode ticks=240 seed=4`);
  await seeText("Longest battle: 2 s · Seed: chosen in secret");
  await assertWordedForBrowser();
  await checkAppearance("play-challenged");
  kim.type(`leave\nchallenge ${name}`);
  await seeText("The usual settings");
  await press("Accept");
  await kim.read(/^@start/);
  for (const column of [0, 1, 2, 3]) {
    kim.type(`${column} 0 3 1`);
    await move(page, String(6 + column));
  }
  kim.type("4 0 3 1");
  await see('.ending:has-text("kim (white) has five in a row")');
  await assertWordedForBrowser();
  await page.getByRole("link", { name: "Replay" }).click();
  await page.getByText("Players, settings and keys").click();
  await seeText("Time bank: 60 s");
  await assertWordedForBrowser();
  kim.close();

  for (const [hash, text] of [
    ["matches?season=last", "Season must be a whole number"],
    ["ladder/pentago?season=-1", "Season must be a whole number"],
    ["match/99999999999999999999999", "found by its number"],
    ["tournament/a b", "cannot be a name"],
  ]) {
    await visit(hash);
    await see(`.empty:has-text("${text}")`);
    await assertWordedForBrowser();
  }
  await visit("play");
  await press("New game");
  await press("Easy game");
  await yourMove();
  await assertWordedForBrowser();
});
