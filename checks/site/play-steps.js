// What a person does to play, on the site or at a terminal.

import assert from "node:assert/strict";
import { connect } from "node:net";
import { createInterface } from "node:readline";

import { addresses, page, visit } from "./harness.js";

/** A Tankode bot's first line. */
export const GREETING = "tank red red red red red red\n";

export const press = (name, tab = page) => tab.getByRole("button", { name, exact: true }).click();
export const seeText = (text, tab = page) => tab.getByText(text).first().waitFor();
export const stonesOn = (tab = page) => tab.locator(".cell .stone").count();
export const matchNumber = async (tab = page) =>
  (await tab.textContent(".at-table .eyebrow")).match(/match (\d+)/)[1];
export const yourMove = (tab = page) => seeText("Your move", tab);

/** Gives the next test a session of its own. */
export async function forgetSession() {
  await page.goto(`http://${addresses.web}/healthz`);
  await page.evaluate(() => [sessionStorage, localStorage].forEach((storage) => storage.clear()));
}

/** `settings` are `KEY=VALUE` words, each of which goes into its field. */
export async function openLobby(game, { name = "", settings, tab = page } = {}) {
  await visit(`play/${game}`, tab);
  await tab.locator(`.tabs [aria-current=true][href$="${game}"]`).waitFor();
  await tab.getByLabel("Your name").fill(name);
  if (!settings) return;
  await tab.getByText("Settings of the match").click();
  for (const [key, value] of settings.split(" ").map((word) => word.split("="))) {
    const field = tab.locator(`.match-settings [name=${key}]`);
    if (await field.evaluate(({ tagName }) => tagName === "SELECT"))
      await field.selectOption(value);
    else await field.fill(value);
  }
}

/** Starts a match against the weakest house bots. It takes the options of `openLobby`. */
export async function easyGame(game, options = {}) {
  await openLobby(game, options);
  await press("Easy game", options.tab);
}

export async function challenge(name) {
  await page.getByLabel("Opponent").fill(name);
  await press("Challenge");
}

export async function takeSeat(link, tab) {
  await tab.goto(link);
  await press("Take a seat", tab);
}

export async function say(text, tab = page) {
  await tab.getByLabel("Say something").fill(text);
  await press("Say", tab);
}

/** Gives the room's link and name. */
export async function invite(tab = page) {
  await press("Invite a friend", tab);
  const link = await tab.textContent('.command:has-text("room=")');
  return { link, room: link.split("room=")[1] };
}

/** A move in Pentago. It takes the first free cell if none is given. */
export async function move(tab = page, cell = "") {
  await yourMove(tab);
  await tab
    .locator(`.cell[aria-disabled=false]${cell && `[data-cell="${cell}"]`}`)
    .first()
    .click();
  const arrow = tab.getByRole("button", { name: "Turn the bottom right quadrant clockwise" });
  if (await arrow.isVisible()) await arrow.click();
}

export async function resign(tab = page) {
  await press("Resign", tab);
  await press("Yes, resign", tab);
}

/**
 * A connection to the lobby, as `nc` makes it. `read` waits for a line that fits a pattern, and
 * fails at one that fits `forbidden`.
 */
export function terminal({ forbidden } = {}) {
  const [host, port] = addresses.lobby.split(":");
  const socket = connect(port, host).on("error", () => {});
  const reader = createInterface(socket).on("error", () => {});
  const lines = reader[Symbol.asyncIterator]();
  /** Every line that has been read. */
  const heard = [];
  async function read(pattern) {
    for (;;) {
      const { value, done } = await lines.next();
      assert.ok(!done, `the server closed before ${pattern}`);
      assert.ok(!forbidden?.test(value), `${value} came before ${pattern}`);
      heard.push(value);
      if (pattern.test(value)) return value;
    }
  }
  return {
    type: (line) => socket.write(`${line}\n`),
    read,
    heard,
    socket,
    close: () => socket.destroy(),
  };
}

/** A terminal whose first lines have been typed. */
export function terminalWith(lines, options) {
  const opened = terminal(options);
  opened.type(lines);
  return opened;
}

/** A terminal whose name the server has accepted. */
export async function loggedIn(name) {
  const opened = terminalWith(`login ${name}`);
  await opened.read(/^@ok/);
  return opened;
}

/** A program that plays over the lobby and is refused nothing. It comes with its match's `id`. */
export async function startMatch(name, request) {
  const seat = terminalWith(`@login ${name}\n@play ${request}`, { forbidden: /^@error/ });
  const [, id] = (await seat.read(/^@start/)).match(/match=(\d+)/);
  return { ...seat, name, id, send: (bytes) => seat.socket.write(bytes) };
}
