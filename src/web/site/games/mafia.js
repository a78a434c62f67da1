import { badge, capitalised, h, seatColour, update } from "../dom.js";

/**
 * @typedef {object} TownFrame
 * @property {number} day
 * @property {"day" | "verdict" | "night" | "over"} phase
 * @property {boolean[]} alive
 * @property {(number | null)[]} votes
 * @property {(string | null)[]} shown The roles that everyone has been told.
 * @property {[text: string, isSecret: boolean][]} told
 */

const LINES_KEPT = 300;

/** @type {Viewer<{roles: string[] | null}, TownFrame>} */
export const mafia = {
  rate: 0.8,
  mount(match, { roles }, frames) {
    const [sky, people, talk] = [
      h("h2"),
      h("div", match.players.length > 8 ? "people crowd" : "people"),
      h("div", { class: "talk card", tabindex: 0 }),
    ];
    const reveal = h("input", { type: "checkbox", role: "switch" });
    const town = h("div", "town", h("div", "sky", sky, roles && h("label", {}, reveal, "Reveal roles")), people);
    let current = 0;
    reveal.onchange = () => draw(current);

    /** @param {number} seat */
    function avatar(seat) {
      const name = match.players[seat];
      const face = h("i", "avatar", name[0].toUpperCase(), name.match(/\d{1,2}$/)?.[0]);
      face.style.background = seatColour(seat);
      return face;
    }

    /** @param {TownFrame} frame @param {number} seat */
    function person({ alive, votes, shown, phase }, seat) {
      const role = (reveal.checked && roles?.[seat]) || shown[seat];
      const against = votes.flatMap((target, voter) => (target === seat ? [avatar(voter)] : []));
      const badges = h(
        "div",
        "badges",
        role && badge(role),
        !alive[seat] && badge("dead"),
        phase === "over" && reveal.checked && match.results && badge(match.results[seat]),
      );
      return h(
        "div",
        `person ${alive[seat] ? "" : "gone"}`,
        avatar(seat),
        h("b", {}, match.players[seat]),
        badges,
        h("div", { class: "votes", title: "Votes against" }, against),
      );
    }

    /** Players' lines are indented, and begin with their name. @param {[string, boolean]} told */
    function line([text, isSecret]) {
      const [name, ...words] = text.trim().split(" ");
      const seat = text.startsWith(" ") ? match.players.indexOf(name) : -1;
      const kind = isSecret ? "secret" : "";
      return seat < 0
        ? h("p", `news ${kind}`, text.trim())
        : h("p", `speech ${kind}`, avatar(seat), h("span", {}, h("b", {}, name), " ", words.join(" ")));
    }

    /** @param {number} index */
    function draw(index) {
      const frame = frames[(current = index)];
      const caption =
        frame.phase === "over" ? "The end" : `${capitalised(frame.phase === "night" ? "night" : "day")} ${frame.day}`;
      town.className = `town ${frame.phase}`;
      sky.textContent = frame.phase === "verdict" ? `${caption}: the verdict` : caption;
      update(
        people,
        match.players.map((_, seat) => person(frame, seat)),
      );
      const told = frames.slice(0, index + 1).flatMap((earlier) => earlier.told);
      update(
        talk,
        told
          .filter(([text, isSecret]) => text.trim() && (reveal.checked || !isSecret))
          .slice(-LINES_KEPT)
          .map(line),
      );
      talk.scrollTop = talk.scrollHeight;
      return caption;
    }
    return { element: h("div", "stage wide", town, talk), draw };
  },
};
