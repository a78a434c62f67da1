// A server with a large class, and how its tournaments are played.

import {
  adapter,
  api,
  houseBot,
  longName,
  matchline,
  see,
  startSite,
  visit,
  writeScratch,
} from "./harness.js";

export const NAMES = Array.from({ length: 300 }, (_, index) => longName(`bot${index + 1}`));
export const report = (name) => api(`tournaments/${name}`);
export const tokens = new Map();

/** Starts a server that hosts no bots, and gives each of `NAMES` an account. */
export async function startWithClass() {
  await startSite("--slots", "0");
  const list = writeScratch(
    "class.csv",
    `name,display name\n${NAMES.map((name, index) => `${name},${index % 2 ? "" : "José García"}`).join("\n")}`,
  );
  await matchline("player display-names public");
  for (const line of (await matchline(`player import ${list}`)).trim().split("\n"))
    tokens.set(line.split(",")[0], line.split(",")[2]);
}

/** Waits on the tournament's page until these players are connected. */
export async function seeConnected(name, players) {
  await visit(`tournament/${name}`);
  await see(`h1:text-is("${name}")`);
  for (const player of players) await see(`.standings tr[data-key="${player}"]:not(:has(.badge))`);
}

/** Starts it once the players are connected, withdraws the `quitters`, and waits for the end. */
export async function playTournament(name, game, players, quitters = []) {
  const bots = players.map((player) =>
    adapter(
      `${game} --name ${player} --token ${tokens.get(player)} --tournament ${name}`,
      ...houseBot(game),
    ),
  );
  await seeConnected(name, players);
  await matchline(`tournament start ${name}`);
  for (const quitter of quitters) await matchline(`tournament withdraw ${name} ${quitter}`);
  await Promise.all(bots);
  await see(".badge.finished");
}
