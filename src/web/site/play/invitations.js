// The challenges and rematches to which the visitor is invited.

export const INVITATION_WORDS = ["challenged", "unchallenged", "rematch"];

/** @param {SessionState} state @param {string} from */
export function dropInvitation(state, from) {
  state.invitations = state.invitations.filter((invitation) => invitation.from !== from);
}

/** @param {SessionState} state */
export function dropRematchInvitation(state) {
  state.invitations = state.invitations.filter(({ room }) => !room);
}

/** @param {SessionState} state @param {ServerLine} line */
export function handleInvitationLine(state, { word, fields }) {
  const { from, game, ...terms } = fields;
  const { seat, wait } = state;
  dropInvitation(state, from);
  if (word === "challenged") state.invitations.push({ from, game, terms });
  // Three or more meet again in a room. Only one who is still at their table is asked.
  if (word === "rematch" && !wait && seat?.match === Number(fields.match)) {
    dropRematchInvitation(state);
    state.invitations.push({ from, game: seat.game, terms: null, room: fields.room });
  }
}
