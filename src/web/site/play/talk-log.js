// The talk that the tab has heard, by the place in which it was said.

const LINES_KEPT = 100;

/**
 * @param {SessionState} state
 * @param {ServerLine} line a `@said`
 * @param {TalkPlace} ownPlace
 */
export function keepTalk({ talk }, { fields, text }, ownPlace) {
  const place = /** @type {TalkPlace} */ (fields.in);
  const heardAtTable = place === "lobby" && ownPlace === "match";
  const said = { place, from: fields.from, text, heardAtTable };
  const there = talk.filter((earlier) => earlier.place === place);
  if (there.length >= LINES_KEPT) talk.splice(talk.indexOf(there[0]), 1);
  talk.push(said);
  return said;
}

/** @param {SessionState} state @param {TalkPlace} place that the visitor has left */
export function forgetTalk(state, place) {
  state.talk = state.talk.filter((said) => said.place !== place);
  if (place === "match") for (const said of state.talk) said.heardAtTable = false;
}

/** The people of a room go on talking in its match. @param {SessionState} state */
export function carryTalkIntoMatch({ talk }) {
  for (const said of talk) if (said.place === "room") said.place = "match";
}
