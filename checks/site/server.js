// The Matchline server of one file of tests, and the commands that talk to it.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export const inRepository = (path) => resolve(import.meta.dirname, "../..", path);
export const scratch = mkdtempSync(join(tmpdir(), "matchline-"));
const env = {
  ...process.env,
  PATH: `${inRepository("target/debug")}:${process.env.PATH}`,
  MATCHLINE_DATA: join(scratch, "data"),
  MATCHLINE_CONFIG_DIR: scratch,
};
export const addresses = {};
/** The link that the server has printed for its first organiser. */
export let organiserLink;
let server, webPort;

/** Runs a program, and returns its stdout. */
export async function run(program, ...args) {
  const { stdout } = await promisify(execFile)(program, args, { env, timeout: 60_000 });
  return stdout;
}
export const matchline = (line) => run("matchline", ...line.split(" "));
export const adapter = (line, ...bot) =>
  run("matchline-adapter", "--server", addresses.lobby, ...line.split(" "), "--", ...bot);
export const idOf = (result) => result.match(/^match=(\d+)/)[1];
export const fetchApi = (path) => fetch(`http://${addresses.web}/api/${path}`);
export const api = async (path) => (await fetchApi(path)).json();
/** The command of a built-in bot. */
export const houseBot = (game, level = "random") => ["matchline", "bot", game, "--level", level];

/** Writes a file in the scratch folder, and gives its path. */
export function writeScratch(name, text) {
  const path = join(scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

/** Writes a configuration file, and gives the flags that make the server read it. */
export const configFlags = (text) => ["--config", writeScratch("matchline.toml", text)];

export async function createTournament(name, options, entrants) {
  await matchline(`tournament create ${name} ${options}`);
  await matchline(`tournament enter ${name} ${entrants.join(" ")}`);
}

/** Writes a match's one-file replay, and gives its path. */
export async function htmlReplay(id) {
  const path = join(scratch, `${id}.html`);
  await matchline(`replay ${id} --html ${path}`);
  return path;
}

/**
 * The browser comes through here, so that the site keeps its address when the server starts again
 * on other ports.
 */
const relay = createServer((visitor) => {
  const site = connect(webPort, "127.0.0.1");
  visitor.on("error", () => site.destroy()).pipe(site);
  site.on("error", () => visitor.destroy()).pipe(visitor);
}).unref();

export async function startServer(...flags) {
  if (!relay.listening) await once(relay.listen(0, "127.0.0.1"), "listening");
  server = spawn("matchline", ["serve", "--port", "0", ...flags], {
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  for await (const line of createInterface(server.stdout)) {
    const [word, listener, address] = line.split(" ");
    if (word === "ready") return;
    if (word === "organiser") organiserLink = listener;
    if (word !== "listening") continue;
    if (listener === "web") webPort = address.split(":")[1];
    addresses[listener] = listener === "web" ? `127.0.0.1:${relay.address().port}` : address;
  }
  assert.fail("the server did not start");
}

export async function stopServer(signal) {
  if (server.kill(signal)) await once(server, "exit");
}

export async function restartServer(signal, ...flags) {
  await stopServer(signal);
  await startServer(...flags);
}

/** Suspends the server while `during` runs. */
export async function freezeServer(during) {
  server.kill("SIGSTOP");
  try {
    await during();
  } finally {
    server.kill("SIGCONT");
  }
}
