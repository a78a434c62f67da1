// What the page asks the lobby again and again, and the latest answers.

export class Queries {
  /** The waiting rooms, and the bots that take challenges. @type {ServerLine[]} */
  openings = [];
  /**
   * The fields of each room that has been asked for, or `null` if it is closed.
   * @type {Map<string, Record<string, string> | null>}
   */
  rooms = new Map();
  /**
   * Who would hear the visitor: `null` if there is no talk, and missing until that is known.
   * @type {{place: string, count: number, names: string[]} | null | undefined}
   */
  hearers;
  /** The lines of the answer that is coming in. @type {ServerLine[]} */
  #lines = [];
  #send;

  /** @param {(line: string, word: string) => void} send may drop the line, as in an outage */
  constructor(send) {
    this.#send = send;
  }

  askForOpenings() {
    this.#send("@rooms", "rooms");
  }

  /** @param {string} name */
  askForRoom(name) {
    this.#send(`@rooms ${name}`, `room ${name}`);
  }

  askForHearers() {
    this.#send("@hearers", "hearers");
  }

  /** @param {ServerLine} line */
  collect(line) {
    this.#lines.push(line);
  }

  /**
   * Takes the last line of an answer, and says whether that was to a query.
   * @param {string} command
   * @param {ServerLine} line
   */
  take(command, { word, fields }) {
    const [kind, name] = command.split(" ");
    const lines = this.#lines.splice(0);
    if (!["rooms", "room", "hearers"].includes(kind)) return false;
    if (fields.code === "too-fast") return true;
    if (kind === "rooms") this.openings = lines;
    else if (kind === "room") this.rooms.set(name, lines[0]?.fields ?? null);
    else if (word === "error") this.hearers = fields.code === "no-chat" ? null : undefined;
    else
      this.hearers = {
        place: fields.in,
        count: Number(fields.count),
        names: fields.players.split(",").filter(Boolean),
      };
    return true;
  }

  forget() {
    this.openings = [];
    this.rooms.clear();
    this.hearers = undefined;
    this.#lines = [];
  }
}
