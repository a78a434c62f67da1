// The API's answers, as docs/web.md describes them, and the interface of a viewer.

interface Match {
  match: number;
  game: string;
  venue: string;
  tournament: string | null;
  players: string[];
  settings: Record<string, string>;
  started: string;
  live?: boolean;
  hidden?: boolean;
  rated?: boolean;
  void?: boolean;
  results?: string[];
  faults?: (string | null)[];
  reason?: string;
  text?: string;
  seed?: string;
}

interface FramePage {
  live: boolean;
  hidden?: boolean;
  from: number;
  total: number;
  scene: unknown;
  frames: unknown[];
}

interface Viewer<Scene = never, Frame = never> {
  /** Frames a second. */
  rate: number;
  mount(match: Match, scene: Scene, frames: Frame[]): Stage;
}

interface Stage {
  element: HTMLElement;
  /** Shows a frame and returns its caption. `stepped` says that it follows the last one shown. */
  draw(index: number, stepped: boolean): string;
}

interface Tally {
  name: string;
  wins: number;
  draws: number;
  losses: number;
}

interface Rung extends Tally {
  rank: number;
  rating: number;
  uncertainty: number;
  played: number;
}

interface Profile {
  game: string;
  rating: Rung | null;
  history: [played: number, rating: number, uncertainty: number][];
  opponents: Tally[];
  faults: Record<string, number>;
}

interface Headline {
  name: string;
  game: string;
  format: string;
  state: string;
  entrants: number;
  total_rounds: number;
  decided: number;
  open: number;
}

interface Standing extends Tally {
  rank: number;
  points: number;
  played: number;
  rounds_won: number;
  withdrawn: boolean;
}

interface Fixture {
  round: number;
  table: number;
  players: string[];
  state: string;
  match: number | null;
  scores: number[];
}

interface Tournament extends Headline {
  ranking: string;
  standings: Standing[];
  presence: Record<string, string>;
  fixtures: Fixture[];
  next: number | null;
}

interface Overview {
  live: Match[];
  live_count: number;
  recent: Match[];
  waiting: { name: string; game: string; place: string }[];
  ports: Record<string, number>;

  downloads: { name: string; bytes: number }[];
  tournaments: Headline[];
}

/** Fills the page, and keeps it current until the signal. */
type Page = (main: HTMLElement, argument: string, signal: AbortSignal) => Promise<void>;
