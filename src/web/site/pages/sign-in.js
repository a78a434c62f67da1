// Signs in with a link, or asks for a token.

import { signIn, siteSession } from "../account.js";
import { h } from "../dom.js";
import { actionForm, input, labelled } from "../forms.js";
import { errorText } from "../outcome.js";
import { heading } from "../parts.js";

/** @param {import("../dom.js").Child[]} content */
const card = (...content) =>
  h("div", "card padded stack narrow", heading("Matchline", "Sign in"), content);

/** @param {string} hash */
function httpsAdvice(hash) {
  const href = `https://${location.host}${location.pathname}${hash}`;
  return card(
    h("p", {}, "Others on the network could read this connection, so sign in over HTTPS."),
    h("a", { class: "action primary", href }, "Open the site over HTTPS"),
    h(
      "small",
      "muted",
      "Your browser may warn of the server's own certificate. The organiser can tell you its fingerprint.",
    ),
  );
}

/**
 * @param {string} why
 * @param {string} [hash] where to go on
 */
export function signInCard(why, hash) {
  if (!siteSession.may_sign_in) return httpsAdvice(hash ?? "#/signin");
  const field = input("secret", {
    type: "password",
    required: "",
    autocomplete: "current-password",
  });
  const note =
    "The organiser gives out links. The adapter saves the token of a name that it has registered.";
  return card(
    h("p", {}, why),
    actionForm(
      [labelled("Your token or link", field, note)],
      [h("button", "action primary", "Sign in")],
      ({ secret }) => signIn(secret, hash),
    ),
  );
}

/**
 * Another site could send a browser to a link of its own, so one who is signed in is asked first.
 * @type {Page}
 */
export async function signInPage(main, argument) {
  const link = decodeURIComponent(argument);
  const { account, may_sign_in: maySignIn } = siteSession;
  if (!link) return main.replaceChildren(signInCard("Open your link, or paste it here."));
  if (!maySignIn) return main.replaceChildren(httpsAdvice(link));
  if (account) {
    const question = `You are signed in as ${account.name}. Sign in with this link instead?`;
    const buttons = [
      h("button", "action primary", "Use the link"),
      h(
        "a",
        { class: "action", href: account.role === "player" ? "#/bot" : "#/console" },
        `Stay ${account.name}`,
      ),
    ];
    return main.replaceChildren(
      card(actionForm([h("p", {}, question)], buttons, () => signIn(link))),
    );
  }
  await signIn(link).catch((error) => main.replaceChildren(signInCard(errorText(error))));
}
