import { badge, h, update } from "../dom.js";
import { avatar } from "./avatar.js";
import { setSeatSizeProperties } from "./fitting.js";
import { scrollingLog } from "./log.js";

/**
 * @typedef {object} TownFrame
 * @property {number} day
 * @property {"day" | "verdict" | "night" | "over"} phase
 * @property {boolean[]} alive
 * @property {(number | null)[]} votes
 * @property {(string | null)[]} shown The roles that everyone has been told.
 * @property {[text: string, isSecret: boolean][]} told
 */

/** A larger town has small cards. */
const MOST_LARGE_CARDS = 8;

/**
 * How many cards stand in a row.
 * @param {number} seats
 */
function townColumns(seats) {
  if (seats <= MOST_LARGE_CARDS) return Math.ceil(seats / 2);
  return seats <= 14 ? 2 : 3;
}

/** @type {Viewer<{roles: string[] | null}, TownFrame>} */
export const mafia = {
  rate: 0.8,
  mount(match, { roles }, frames, viewerContext) {
    const phaseTitle = h("h2");
    const isCrowd = match.players.length > MOST_LARGE_CARDS;
    const people = h("div", isCrowd ? "people crowd" : "people");
    const columns = townColumns(match.players.length);
    setSeatSizeProperties(people, match.players);
    people.style.setProperty("--columns", String(columns));
    people.style.setProperty("--rows", String(Math.ceil(match.players.length / columns)));
    const talk = scrollingLog("talk card", "What is said and done", line);
    const reveal = h("input", { type: "checkbox", role: "switch" });
    const town = h(
      "div",
      "town",
      h("div", "sky", phaseTitle, roles && h("label", {}, reveal, "Reveal roles")),
      people,
    );
    let current = 0;
    reveal.onchange = () => draw(current);

    /** @param {number} seat */
    const face = (seat) => avatar(match.players[seat], seat);

    /** @param {TownFrame} frame @param {number} seat */
    function person({ alive, votes, shown, phase }, seat) {
      const role = (reveal.checked && roles?.[seat]) || shown[seat];
      const voters = votes.flatMap((target, voter) => (target === seat ? [voter] : []));
      const count =
        voters.length > 0 &&
        badge("against", voters.length === 1 ? "1 vote" : `${voters.length} votes`);
      const votersText = `Votes against: ${voters.map((voter) => match.players[voter]).join(", ") || "none"}`;
      const fault = viewerContext?.faults.find(
        (report) => report.seat === seat && report.frame <= current,
      );
      const badges = h(
        "div",
        "badges",
        role && badge(role),
        !alive[seat] && badge("dead"),
        fault && badge("loss", fault.fault),
        phase === "over" && !fault && reveal.checked && match.results && badge(match.results[seat]),
      );
      return h(
        "div",
        `person ${alive[seat] ? "" : "gone"}`,
        face(seat),
        h("b", {}, match.players[seat]),
        badges,
        h("div", { class: "votes", title: votersText }, isCrowd ? count : voters.map(face)),
      );
    }

    /**
     * Players' lines are indented, and begin with their name.
     * @param {[string, boolean]} told
     */
    function line([text, isSecret]) {
      const [name, ...words] = text.trim().split(" ");
      const seat = text.startsWith(" ") ? match.players.indexOf(name) : -1;
      const kind = isSecret ? "secret" : "";
      return seat < 0
        ? h("p", `news ${kind}`, text.trim())
        : h(
            "p",
            `speech ${kind}`,
            face(seat),
            h("span", {}, h("b", {}, name), " ", words.join(" ")),
          );
    }

    /**
     * A frame's lines, and then the faults that came before the next.
     * @param {TownFrame} frame
     * @param {number} number
     */
    function linesOf({ told }, number) {
      const faults = viewerContext?.faults ?? [];
      /** @param {string} text */
      const isFault = (text) =>
        faults.some(({ seat, detail }) => text === `  (${match.players[seat]} ${detail})`);
      const lines = told.filter(([text, isSecret]) => {
        if (!text.trim()) return false;
        if (!isSecret) return true;
        return reveal.checked && !isFault(text);
      });
      for (const { seat, frame, when, detail } of faults) {
        if (frame === number) lines.push([`${match.players[seat]}, ${when}, ${detail}`, true]);
      }
      return lines;
    }

    /** @param {number} index */
    function draw(index) {
      current = index;
      const frame = frames[index];
      const timeOfDay = frame.phase === "night" ? "Night" : "Day";
      const caption = frame.phase === "over" ? "The end" : `${timeOfDay} ${frame.day}`;
      town.className = `town ${frame.phase}`;
      phaseTitle.textContent = frame.phase === "verdict" ? `${caption}: the verdict` : caption;
      update(
        people,
        match.players.map((_, seat) => person(frame, seat)),
      );
      const lines = frames.slice(0, index + 1).flatMap(linesOf);
      if (!frames[0])
        lines.unshift(["The start of this match can be read when it is over.", false]);
      talk.show(lines);
      return caption;
    }
    return { element: h("div", "stage wide fitted", town, talk.element), draw };
  },
};
