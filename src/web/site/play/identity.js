// The name under which the visitor plays.

import { siteSession } from "../account.js";
import { h } from "../dom.js";
import { form, textField } from "../widgets.js";
import { session } from "./session.js";

/** @param {Overview} overview */
export function identityCard({ guests }) {
  if (siteSession.account)
    return h(
      "p",
      "muted",
      `You are signed in as ${siteSession.account.name}, and can be challenged.`,
    );
  const { name, token } = session.state;
  const nameField = textField(
    "Your name",
    session.wantedName,
    (typed) => (session.wantedName = typed),
    { maxlength: 31, placeholder: guests ? "A guest" : "A registered name" },
  );
  const tokenField = textField(
    "Token, if the name is registered",
    token,
    (typed) => (session.state.token = typed),
    { type: "password" },
  );
  const note = guests
    ? "A name lets others challenge you."
    : "Only registered names may play here.";
  return form(
    "card padded stack",
    () => session.logIn(),
    h("div", "inline", nameField, h("button", "action", "Use this name")),
    h("small", "muted", name ? `You are here as ${name}, and can be challenged.` : note),
    h(
      "details",
      guests ? {} : { open: "" },
      h("summary", "muted", "My name is registered"),
      tokenField,
    ),
  );
}
