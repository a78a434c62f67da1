// The answers of the routes for authors and for staff.

interface Account {
  name: string;
  role: "player" | "assistant" | "organiser";
}

interface SiteSession {
  account: Account | null;
  private: boolean;
  may_sign_in: boolean;
  hosts_bots: boolean;
}

interface Hosting {
  languages: Language[] | null;
  presets: { file: string; build: string; command: string }[];
  upload_bytes: number;
  disk_bytes: number;
}

interface Contents {
  files: string[];
  left_out: string[];
  command: string;
  build: string;
}

interface Preview extends Contents {
  kept: number[];
  problem: string | null;
}

interface Progress {
  stage: "waiting" | "build" | "trial";
  setback: string | null;
}

interface VersionDetails extends BotVersion, Contents {
  file_count: number;
  log: string;
  progress: Progress | null;
}

type Lack = "absent" | "broken" | "building" | "late" | "disabled";

interface Deadline {
  tournament: string;
  state: string;
  deadline_ms: number | null;
  is_extension: boolean;
  is_entered: boolean;
  takes_versions: boolean;
  version: number | null;
  lack: Lack | null;
}

interface Bot {
  game: string;
  name: string;
  versions: VersionDetails[];
  next: number | null;
  rank: [rank: number, ranked: number] | null;
  deadlines: Deadline[];
  opponents: { name: string; baseline: boolean }[];
  lists_all_opponents: boolean;
  is_trying: boolean;
  latest_try: Match | null;
}

interface BotRow {
  latest: BotVersion;
  in_play: number | null;
}

interface ListedPerson {
  display_name: string | null;
  id: string | null;
  email: string | null;
}

interface ListedPlayer extends Account {
  display_name: string | null;
  banned: boolean;
  baseline?: true;
  people: ListedPerson[];
}

interface Suspension {
  name: string;
  acts: { match_id: number; act: string }[];
}

interface Sheet {
  headings: string[];
  rows: [heading: string, cell: string | number][][];
}

interface ImportReport {
  columns: [purpose: string, headings: string[]][];
  passed_over: { line: number; why: string }[];
  placements: {
    line: number;
    name: string;
    display_name: string | null;
    earlier_name: string | null;
  }[];
  vacated: string[];
  tokens: Sheet;
}

interface Workers {
  slots: number;
  busy: number;
  wanted: number;
  places: { place: string; slots: number }[];
}

interface Plan extends TournamentSummary {
  games: number;
  rounds: number | null;
  settings: Record<string, string>;
  /** Such as `map=a,b,c`. */
  vary?: string;
  wait_ms: number;
  round_at_a_time: boolean;
  start_at_ms: number | null;
}

interface TournamentDetails {
  headline: Plan;
  settings: Record<string, string>;
  ladder_settings: Record<string, string> | null;
  versions_as_of_ms: number | null;
  keeps_versions: boolean;
  slot_shortage: { needed: number; available: number } | null;
  uneven_languages: { name: string }[];
  build_setbacks: [name: string, why: string][];
  without_bot: [name: string, lack: Lack][];
  forecast: {
    entrants: number;
    matches: number;
    at_once: number;
    sample: number;
    total_ms: number | null;
  } | null;
  extensions: { name: string; until_ms: number; state: "open" | "passed" | "missed" }[];
  set_aside: { id: number; players: string[]; last_acts: [name: string, act: string][] }[];
  decisions: [id: number, scores: [name: string, score: number][]][];
  has_replaced_deals: boolean;
  has_older_rules: boolean;
}
