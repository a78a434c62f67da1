// The API's answers, as docs/web.md describes them, and the interface of a viewer.

interface Match {
  match: number;
  game: string;
  venue: string;
  tournament: string | null;
  players: string[];
  /** Whether each was a registered player then. A list of live matches does not say. */
  registered?: boolean[];
  versions: (number | null)[];
  settings: Record<string, string>;
  started: string;
  live?: boolean;
  hidden?: boolean;
  rated?: boolean;
  void?: boolean;
  results?: string[];
  ranks?: number[];
  scores?: number[] | null;
  has_frames: boolean;
  /** The name of the replay file that its game wrote. */
  replay_file?: string | null;
  roles?: (string | null)[];
  faults?: (string | null)[];
  fault_details?: (string | null)[];
  /** Set by the site, when the server has lost a match that was being followed. */
  cut_off?: boolean;
  reason?: string;
  text?: string;
  seed?: string | null;
  /** Its tournament shows nothing of it but the result, until the last deadline has passed. */
  sealed?: boolean;
  digest?: string;
}

type MatchEnding = Pick<Match, "game"> & Partial<Match>;

interface GameEntry {
  name: string;
  served: boolean;
  summary: string | null;
  seats: [least: number, most: number] | null;
  has_house: boolean;
  /** Whether it has a clock and a live picture, and can be played in a browser. */
  has_turns: boolean;
  has_viewer: boolean;
  has_download: boolean;
  digest: string | null;
}

interface GameDetails extends GameEntry {
  readme_tree: HelpNode[];
  declared_settings: {
    key: string;
    help: string;
    allowed: string;
    choices: string[];
    secret: boolean;
  }[];
  default_settings: Record<string, string> | null;
  queue_settings: Record<string, string> | null;
  starter: { file: string; source: string } | null;
  run: string | null;
  kit: Kit | null;
}

/** The arguments of the commands to run in a kit's folder. */
interface Kit {
  check: string[] | null;
  play: string[] | null;
  hand_in: string[];
}

type HelpNode =
  | string
  | { tag: keyof HTMLElementTagNameMap; href?: string; start?: number; children: HelpNode[] };

/** Where an iframe finds a game's viewer.html. */
type ViewerPage = { src: string } | { srcdoc: string };

interface FramePage {
  live: boolean;
  hidden?: boolean;
  sealed?: boolean;
  from: number;
  total: number;
  scene: unknown;
  faults?: FaultReport[];
  exits?: Exit[];
  frames: unknown[];
}

interface FaultReport {
  seat: number;
  frame: number;
  when: string;
  fault: string;
  detail: string;
  line: string | null;
}

interface Exit {
  seat: number;
  frame: number;
  reason: string;
}

type Exchange = { frame: number } & ExchangeKind;

type ExchangeKind =
  | { kind: "read"; lines: string[] }
  | { kind: "sent"; lines: string[]; charged_ms: number; bank_ms: number | null }
  | { kind: "late"; charged_ms: number; bank_ms: number | null }
  | { kind: "outage"; ms: number }
  | { kind: "fault"; fault: string; detail: string; bank_ms: number | null }
  | { kind: "out"; reason: string };

interface Transcript {
  exchanges: Exchange[];
  /** How many earlier exchanges a one-file replay does without. */
  left_out?: number;
}

/** What a viewer may ask of the playback around it. */
interface ViewerContext {
  live: boolean;
  total: number;
  faults: FaultReport[];
  seat: number;
  chooseSeat(seat: number): void;
  /** Opens the seat's transcript at the moment that is shown, if there is one. */
  openTranscript?: (seat: number) => void;
}

interface Viewer<Scene = never, Frame = never> {
  /** Frames a second. */
  rate: number;
  /**
   * Whether it can draw a frame without those before it. Then `frames` may have holes anywhere
   * else.
   */
  isSeekable?: boolean;
  /** What its frames are called, counted from 1. By default they are frames. */
  frameName?: string;
  /** Whether a seat's last lines are in the frame before the one that shows its exit. */
  showsLines?: boolean;
  /** Gives the frames that its referee has packed for a one-file replay. */
  unpack?(picture: Uint8Array, lines: Uint8Array | null): unknown[];
  /** In place of the match's `text`. */
  resultText?(match: MatchEnding): string | undefined;
  mount(match: Match, scene: Scene, frames: Frame[], viewerContext?: ViewerContext): Stage;
}

interface Stage {
  element: HTMLElement;
  /** Shows a frame and returns its caption. `stepped` says that it follows the last one shown. */
  draw(index: number, stepped: boolean): string;
}

interface ResultCounts {
  name: string;
  wins: number;
  draws: number;
  losses: number;
}

interface LadderEntry extends ResultCounts {
  rank: number;
  rating: number;
  uncertainty: number;
  played: number;
}

interface Profile {
  game: string;
  rating: LadderEntry | null;
  history: [played: number, rating: number, uncertainty: number][];
  opponents: ResultCounts[];
  faults: Record<string, number>;
}

interface Language {
  name: string;
  version: string;
  everywhere: boolean;
}

/** All that others learn of a bot. */
interface VersionInPlay {
  game: string;
  name: string;
  version: number;
  status: string;
  in_play: boolean;
  baseline: boolean;
}

interface BotVersion extends VersionInPlay, ResultCounts {
  display_name: string | null;
  submitted: string;
  discarded: boolean;
  disabled: boolean;
}

interface Player {
  name: string;
  season: number;
  games: Profile[];
  versions: (BotVersion | VersionInPlay)[];
  tournaments: string[];
}

interface TournamentSummary {
  name: string;
  game: string;
  format: string;
  state: string;
  entrants: number;
  total_rounds: number;
  decided: number;
  open: number;
  set_aside: number;
  sealed: boolean;
  private: boolean;
  baselines: string[];
  games: number;
  expected_start_ms: number | null;
  missed_start?: string;
  awaited_builds?: string[];
  hosted: boolean;
  deadline_ms: number | null;
  held_round?: number;
  stalled?: { players: string[]; tries: number; why: string };
  unplayable?: string;
}

interface UnplayedCounts {
  byes: number;
  walkovers: number;
  forfeits: number;
}

interface Standing extends ResultCounts, UnplayedCounts {
  rank: number;
  points: number;
  played: number;
  seed: number | null;
  took_part: boolean;
  shares_points: boolean;
  buchholz: number;
  sonneborn_berger: number;
  rounds_won: number;
  withdrawn: boolean;
  tied: boolean;
  fresh_deals?: boolean;
  baselines?: { name: string; points: number }[];
}

interface Fixture {
  round: number;
  table: number;
  players: string[];
  state: "pending" | "playing" | "set-aside" | "decided";
  match: number | null;
  points: number[];
  outcomes: string[];
  scores: number[];
  oppositions: number[];
  /** Set by the site, from the tournament's `decided_by_organiser`. */
  by_organiser: boolean;
}

interface BracketTie {
  round: number;
  table: number;
  players: (string | null)[];
  points: number[];
  withdrawn: boolean[];
  bye: boolean;
  decided: boolean;
  winner: string | null;
}

interface Tournament extends TournamentSummary {
  ranking: string;
  relative_points: boolean;
  adjusts_unplayed: boolean;
  matches_a_pairing: number;
  keeps_versions: boolean;
  awaits_workers: boolean;
  champion: string | null;
  champion_withdrawn: boolean;
  champion_level_with: string | null;
  held_back: number;
  current_round: number;
  paired_rounds: number;
  voided: number[];
  decided_by_organiser: number[];
  bracket: BracketTie[];
  standings: Standing[];
  standings_from: number;
  totals: UnplayedCounts & Record<"rows" | "played" | "tied" | "fresh_deals" | "entered", number>;
  entrant: Standing | null;
  entrant_names: string[] | null;
  presence: Record<string, string>;
  versions: Record<string, number>;
  fixtures: Fixture[];
  next: number | null;
}

interface Overview {
  live: Match[];
  live_count: number;
  recent: Match[];
  waiting: { name: string; game: string; place: string }[];
  ports: Record<string, number>;
  fingerprint: string;
  guests: boolean;
  websocket: boolean;
  https: boolean;
  downloads: { name: string; bytes: number }[];
  tournaments: TournamentSummary[];
}

/** One entry of a drop-down list. */
interface SelectOption {
  value: string;
  text: string;
}

/** Fills the page, and keeps it current until the signal. */
type Page = (main: HTMLElement, argument: string, signal: AbortSignal) => Promise<void>;
