// The notice that is shown above a page while the server does not answer.

const notice = /** @type {HTMLElement} */ (document.querySelector(".outage"));
/** What is wrong with each request that is in trouble. @type {Map<object, string>} */
const troubles = new Map();
/** @type {Date | undefined} */
let lastAnswer;

function showNotice() {
  const [trouble] = troubles.values();
  const age = lastAnswer ? ` This is how things stood at ${lastAnswer.toLocaleTimeString()}.` : "";
  const text = trouble ? `${trouble}${age} Trying again…` : "";
  if (notice.textContent !== text) notice.textContent = text;
}

/** @param {object} request @param {string} trouble */
export function reportTrouble(request, trouble) {
  troubles.set(request, trouble);
  showNotice();
}

/**
 * The request is answered, or no longer wanted.
 * @param {object} request
 */
export function clearTrouble(request) {
  troubles.delete(request);
  showNotice();
}

export function noteAnswer() {
  if (troubles.size === 0) lastAnswer = new Date();
}
