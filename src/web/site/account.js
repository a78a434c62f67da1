// Who is signed in, and the links at the top of the page that follow from that.

import { get, send } from "./api.js";
import { h, update } from "./dom.js";
import { act } from "./outcome.js";

/** @type {SiteSession} */
export let siteSession = { account: null, private: false, may_sign_in: true, hosts_bots: false };

export const isStaff = () => ["assistant", "organiser"].includes(siteSession.account?.role ?? "");
export const isOrganiser = () => siteSession.account?.role === "organiser";

/** @param {AbortSignal} signal */
export async function loadSession(signal) {
  siteSession = await get("session", signal);
  const { account, hosts_bots: hostsBots } = siteSession;
  const leave = h("button", { title: `Signed in as ${account?.name}` }, "Sign out");
  leave.onclick = () => act(signOut);
  const links = account
    ? [
        isStaff() && h("a", { href: "#/console" }, "Console"),
        hostsBots && h("a", { href: "#/bot" }, "Your bot"),
        leave,
      ]
    : h("a", { href: "#/signin" }, "Sign in");
  update(/** @type {Element} */ (document.querySelector(".account")), links);
}

/** The token of a player who came by her joining link, for as long as this tab is open. */
export function ownToken() {
  const [name, token] = (sessionStorage.getItem("joined") ?? "").split("/");
  return name === siteSession.account?.name ? token : null;
}

/**
 * Loads the site afresh, so that nothing of the last account is left in the tab.
 * @param {string} hash
 */
function startAt(hash) {
  sessionStorage.clear();
  history.replaceState(null, "", hash);
  location.reload();
}

/**
 * @param {string} secret a token, a link, or the last part of a link
 * @param {string} [hash] where to go on; by default, the account's own page
 */
export async function signIn(secret, hash) {
  const lastPart = secret.split("/").at(-1);
  /** @type {Account} */
  const { name, role } = await send("session", JSON.stringify({ secret: lastPart }));
  const playersPage = siteSession.hosts_bots ? "#/bot" : "#/";
  startAt(hash ?? (role === "player" ? playersPage : "#/console"));
  // A page runs on to its end before it is reloaded.
  if (role === "player" && secret.includes("#/join/"))
    sessionStorage.setItem("joined", `${name}/${lastPart}`);
}

async function signOut() {
  await send("session", undefined, "DELETE");
  startAt("#/");
}
