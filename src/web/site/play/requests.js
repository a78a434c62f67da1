// The matches that a visitor can ask for, as lobby commands.

/** A room's name is random, so that it cannot be guessed. */
const newRoomName = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(5)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

/** @param {string} game @param {string} level @param {string} settings @returns {MatchRequest} */
export const houseRequest = (game, level, settings) => ({
  command: `@practice ${game} vs=${level} ${settings}`,
  game,
  isRepeatable: true,
});

/** @param {string} game @param {string} settings @returns {MatchRequest} */
export function newRoomRequest(game, settings) {
  const room = newRoomName();
  return { command: `@play ${game} room=${room} ${settings}`, game, room, isRepeatable: true };
}

/** @param {string} game @param {string} room @returns {MatchRequest} */
export const joinRequest = (game, room) => ({
  command: `@join ${room}`,
  game,
  room,
  isRepeatable: true,
});

/**
 * After a restart, a guest's name is somebody else's.
 * @param {string} game @param {string} opponent @param {string} settings @returns {MatchRequest}
 */
export const challengeRequest = (game, opponent, settings) => ({
  command: `@challenge ${opponent} ${game} ${settings}`,
  game,
  opponent,
  isRepeatable: !/^guest-/i.test(opponent),
});

/** @param {string} game @param {string} opponent @param {boolean} isRematch @returns {MatchRequest} */
export const acceptRequest = (game, opponent, isRematch) => ({
  command: `@accept ${opponent}`,
  game,
  opponent,
  isRematch,
  isRepeatable: false,
});

/** @param {string} game @param {string} [opponent] if there is just one @returns {MatchRequest} */
export const rematchRequest = (game, opponent) => ({
  command: "@rematch",
  game,
  opponent,
  isRematch: true,
  isRepeatable: false,
});
