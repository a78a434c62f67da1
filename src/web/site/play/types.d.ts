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
  room?: string;
  opponent?: string;
  isRematch?: boolean;
  /** Whether it still makes sense in a new session. */
  isRepeatable: boolean;
}

interface SeatResult {
  /** `unknown` if the page lost its seat, and the server has no result. */
  result: string;
  reason: string;
  text: string;
  /** In words, once the match's record is in. */
  faults?: string[];
}

interface SeatState<Knowledge = unknown> {
  match: number;
  game: string;
  seat: number;
  players: string[];
  /** What the game's controls have kept of the seat's view. */
  knowledge: Knowledge;
  /** Whether the server waits for a reply, or for the rest of one. */
  isAsked: boolean;
  /** Whether a line has been sent since the latest prompt. */
  hasSent: boolean;
  /** When the time for the reply runs out, in Unix ms. */
  dueAt: number;
  /** The replies that the game has offered for the latest prompt. */
  choices: string[];
  /** Why the last reply was refused. */
  objection: string;
  /** Who is being waited for. The list is empty where names could give a role away. */
  awaited: string[] | null;
  /** Why the match goes on without this seat. */
  out: string | null;
  /** The session ended before the result came. */
  isLost: boolean;
  ending: SeatResult | null;
}

/** `asking` until the server agrees, and `interrupted` from an outage until it agrees again. */
interface Wait {
  stage: "asking" | "waiting" | "interrupted";
  taken: number;
  seats: number;
  /** When the server was first found back without the room or the opponent, in Unix ms. */
  missedSince?: number;
}

interface Invitation {
  from: string;
  game: string;
  /** A challenge's settings. `null` for a rematch of three or more. */
  terms: Record<string, string> | null;
  /** Where such a rematch waits. */
  room?: string;
}

type TalkPlace = "lobby" | "room" | "match";

interface TalkLine {
  place: TalkPlace;
  /** Whether it came from the lobby while the visitor was at her present table. */
  heardAtTable: boolean;
  from: string;
  text: string;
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
  wait: Wait | null;
  seat: SeatState | null;
  /** Whether the server remembers this session's last match. */
  canRematch: boolean;
  invitations: Invitation[];
  talk: TalkLine[];
}

/** What is shown outside a match. The box for talk goes under the right column. */
type LobbyLayout = Partial<Record<"top" | "left" | "right", import("../dom.js").Child[]>>;

interface SeatContext<Knowledge> {
  seat: SeatState<Knowledge>;
  frames: import("./public-frames.js").PublicFrames;
  /** The box for talk, which the controls put where it stays in sight. */
  talk: HTMLElement;
  /** Whether the seat still has a part in the match. */
  isPlaying(): boolean;
  /** Sends a game line. Any change to `knowledge` comes first, and is saved with it. */
  answer(line: string): void;
  command(line: string): void;
  signal: AbortSignal;
}

/** How a person plays one game. */
interface Controls<Knowledge> {
  /** Settings that suit a person better than the usual ones. */
  settings?: Record<string, string>;
  /** Plain data, since it is kept as JSON. */
  begin(): Knowledge;
  /** Takes the values of a `@view`. */
  see?(knowledge: Knowledge, view: unknown): void;
  /** Why the game allows no talk at this moment, if it does not. */
  objectionToTalk?(knowledge: Knowledge): string | undefined;
  /** Takes a game line or a hint, to show it as it is. */
  read?(knowledge: Knowledge, line: ServerLine): void;
  mount(context: SeatContext<Knowledge>): { element: HTMLElement; draw(): void };
}
