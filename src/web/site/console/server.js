// The workers, and the choices that hold for the whole server.

import { isOrganiser, siteSession } from "../account.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { checkbox, formDialog, showDialog } from "../forms.js";
import { copyableCommand } from "../joining.js";
import { languageBadges } from "../languages.js";
import { act } from "../outcome.js";
import { section, table } from "../parts.js";
import { counted } from "../tournament/formatting.js";
import { button } from "../widgets.js";
import { order } from "./orders.js";

/** @param {Overview} overview */
function addWorker({ ports, fingerprint }) {
  const content = [
    h("p", {}, "Anyone with a worker's token can read every bot, and report any moves."),
    checkbox("revoke", "Revoke all earlier tokens, and send their workers away"),
  ];
  formDialog("A token for a worker", content, "Make a token", async ({ revoke }) => {
    const token = await order({ IssueWorkerToken: { revokes_others: Boolean(revoke) } });
    const server = `--server ${location.hostname}:${ports.tls ?? ports.lobby} --tls --fingerprint ${fingerprint}`;
    showDialog(
      "Run this on the worker",
      copyableCommand(`MATCHLINE_WORKER_TOKEN=${token} matchline worker ${server}`),
      h("p", "muted", "The token is shown only now."),
    );
  });
}

/** @param {Overview} overview @param {AbortSignal} signal */
async function drawWorkers(overview, signal) {
  /** @type {[Workers, Hosting]} */
  const [{ slots, busy, wanted, places }, { languages }] = await Promise.all([
    get("console/workers", signal),
    get("hosting", signal),
  ]);
  return section(
    "Workers",
    h(
      "p",
      {},
      `${counted(slots, "slot")}, of which ${busy} busy. The work that waits would take ${wanted}.`,
    ),
    places.length > 0 &&
      table(
        ["Where", "Slots"],
        places.map(({ place, slots }) => [place, slots]),
        "workers",
      ),
    languageBadges(languages ?? []),
    isOrganiser() &&
      h(
        "div",
        {},
        button("Add a worker", () => addWorker(overview)),
      ),
  );
}

/** @param {string} text @param {HTMLElement | false} control */
const choice = (text, control) =>
  h("div", "row", h("span", "names", text), isOrganiser() && control);

/** @param {string} label @param {unknown} given */
const orderButton = (label, given) =>
  button(label, () => act(() => order(given).then(() => "Done.")), { kind: "small" });

function askForSeason() {
  const warning = h(
    "p",
    {},
    "Every ladder starts empty. The present ones are kept as a past season.",
  );
  formDialog("Start a new season", [warning], "Start it", () =>
    order("StartSeason").then(() => "A new season has begun."),
  );
}

/** @param {AbortSignal} signal */
export async function drawServer(signal) {
  /** @type {[Overview, {registration: boolean | null, publishes_display_names: boolean}]} */
  const [overview, { registration, publishes_display_names: isPublic }] = await Promise.all([
    get("overview", signal),
    get("console/players", signal),
  ]);
  const choices = [
    choice(
      siteSession.private
        ? "The site is private: it shows nothing before sign-in."
        : "Anyone may see the ladders and the public matches.",
      false,
    ),
    choice(
      isPublic
        ? "Display names are public, as for a projector."
        : "Only staff and their owners see display names.",
      orderButton(isPublic ? "Hide them" : "Publish them", {
        PublishDisplayNames: { are_published: !isPublic },
      }),
    ),
    choice(
      registration ? "Anyone may register a name." : "Registration is closed.",
      registration !== null &&
        orderButton(registration ? "Close it" : "Open it", {
          SetRegistration: { open: !registration },
        }),
    ),
    choice("Ratings belong to a season.", button("New season", askForSeason, { kind: "small" })),
  ];
  return [
    siteSession.hosts_bots && (await drawWorkers(overview, signal)),
    section("Choices", h("div", "card list", choices)),
    section("The certificate's SHA-256 fingerprint", copyableCommand(overview.fingerprint)),
  ];
}
