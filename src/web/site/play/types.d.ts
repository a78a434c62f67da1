// What the page of "Play in the browser" keeps and passes around.

/** A line from the server. A game's line has an empty `word`, and all of it is `text`. */
interface ServerLine {
  word: string;
  fields: Record<string, string>;
  text: string;
}

/** What it takes to resume a session. */
interface ConnectionState {
  secret: string | null;
  /** How many of the server's lines have come. */
  got: number;
  /**
   * How many of the page's lines the server is known to have. `unconfirmed` are those after them.
   */
  confirmed: number;
  unconfirmed: string[];
}

/** A match that the visitor has asked for. */
interface MatchRequest {
  command: string;
  game: string;
  /** Whether it still makes sense in a new session. */
  isRepeatable: boolean;
}

interface SeatResult {
  /** `unknown` if the page lost its seat, and the server has no result. */
  result: string;
  text: string;
}

interface SeatState<Knowledge = unknown> {
  match: number;
  game: string;
  seat: number;
  players: string[];
  /** What the game's controls have gathered from the seat's lines. */
  knowledge: Knowledge;
  /** Who is being waited for, in the server's words. */
  awaited: string;
  /** Why the match goes on without this seat. */
  out: string | null;
  /** The session ended before the result came. */
  isLost: boolean;
  ending: SeatResult | null;
}

/** All of it survives a reload. */
interface SessionState {
  link: ConnectionState;
  /** The address of the page that last showed the session. */
  address: string;
  /** The name that the server knows this session by. */
  name: string;
  token: string;
  /** The first words of the commands that are yet to be answered. */
  unanswered: string[];
  request: MatchRequest | null;
  wait: { taken: number; seats: number; room: string; note: string } | null;
  seat: SeatState | null;
  /** Whether the server remembers this session's last match. */
  canRematch: boolean;
  invitations: { from: string; game: string; terms: string; isRematch: boolean }[];
  /** A line with no speaker says who heard the player. */
  talk: { from?: string; text: string }[];
  problem: string;
}

interface SeatContext<Knowledge> {
  seat: SeatState<Knowledge>;
  frames: import("./public-frames.js").PublicFrames;
  /** Whether the seat still has a part in the match. */
  isPlaying(): boolean;
  /** Sends a game line. Any change to `knowledge` comes first, and is saved with it. */
  answer(line: string): void;
  command(line: string): void;
  signal: AbortSignal;
}

/** How a person plays one game. */
interface Controls<Knowledge> {
  /** What the settings field starts with. */
  settings?: string;
  /** Plain data, since it is kept as JSON. */
  begin(): Knowledge;
  handleLine(knowledge: Knowledge, line: ServerLine): void;
  mount(context: SeatContext<Knowledge>): { element: HTMLElement; draw(): void };
}
