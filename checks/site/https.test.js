// A server whose only way in is its site, over HTTPS with a self-signed certificate.

import assert from "node:assert/strict";
import { join } from "node:path";
import { before, test } from "node:test";

import { addresses, configFlags, matchline, newPage, run, scratch, startSite } from "./harness.js";
import { press, resign, yourMove } from "./play-steps.js";

async function open(address) {
  const tab = await newPage({ ignoreHTTPSErrors: true });
  await tab.goto(address);
  return tab;
}

before(() => startSite(...configFlags('web.https = true\nlisten.off = ["lobby", "tls"]\n')));

test("two friends play by a link, and a reload keeps the seat", async () => {
  const host = await open(`https://${addresses.web}/#/play/pentago`);
  await press("Invite a friend", host);
  const friend = await open(await host.textContent('.command:has-text("https://")'));
  await press("Take a seat", friend);
  await yourMove(host);
  await host.locator(".cell").first().click();
  await press("Turn the bottom right quadrant clockwise", host);
  await yourMove(friend);
  const [socket] = await Promise.all([friend.waitForEvent("websocket"), friend.reload()]);
  assert.equal(socket.url(), `wss://${addresses.web}/ws`);
  await resign(friend);
  await host.locator(".ending.win").waitFor();
});

test("the home page's command gets a bot in", async () => {
  const tab = await open(`https://${addresses.web}/`);
  await tab.getByText("Install matchline-adapter").waitFor();
  const commands = await tab.locator('.command:has-text("matchline-adapter")').allTextContents();
  const line = commands.slice(0, 2).join(" && ").replace("./your-bot", "matchline bot pentago");
  assert.match(await run("sh", "-c", line), /^match=\d+ result=/);
});

test("a tournament can be created, and its entrants are sent to the site", async () => {
  const answer = await matchline("tournament create cup --game pentago --format swiss");
  assert.match(answer, /--join 'https:.*\/#\/join\/ws\/\w{64}' --name NAME\n.* --tournament cup/);
});

test("a plain request is told to use HTTPS", async () => {
  const response = await fetch(`http://${addresses.web}/`);
  assert.equal(response.status, 400);
  assert.match(await response.text(), /Begin its address with https:/);
});

test("replay --server says that the certificate is what stops it, unless one has joined", async () => {
  const replay = `replay 1 --server https://${addresses.web}`;
  await matchline(replay);
  await assert.rejects(
    run(
      "env",
      `MATCHLINE_CONFIG_DIR=${join(scratch, "stranger")}`,
      "matchline",
      ...replay.split(" "),
    ),
    /cannot trust .*no authority vouches for its certificate.*--fingerprint/,
  );
});
