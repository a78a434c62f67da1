// Gives the server the same typed orders as the command line does.

import { get, send } from "../api.js";

/**
 * An order and its reply are each a word, or an object whose one key is that word.
 * @param {unknown} given
 * @returns {Promise<any>} what the reply holds
 */
export async function order(given) {
  return contentOf(await send("console/orders", JSON.stringify(given)));
}

/**
 * For an order that changes nothing, and so is retried in an outage.
 * @param {unknown} question
 * @param {AbortSignal} signal
 * @returns {Promise<any>}
 */
export async function ask(question, signal) {
  return contentOf(await get("console/orders", signal, question));
}

/** @param {{reply: string | object}} answer */
const contentOf = ({ reply }) => (typeof reply === "string" ? null : Object.values(reply)[0]);
