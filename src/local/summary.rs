//! What a series or a pool adds up to.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::time::Duration;

use matchline_protocol::Name;

use super::cross_table::CrossTable;
use super::played::PlayedGame;
use crate::games::{Fault, Tooling, Verdict};
use crate::rating::{Decision, Pairs, Sprt};
use crate::report::table;

const SEEDS_LISTED: usize = 10;

/// Games that the machine's load decided may be one in this many before the rest mean nothing
/// either.
const GAMES_FOR_EACH_OVERLOADED: usize = 10;
/// A test that would go on for ever is given up only after this many such games.
const OVERLOADED_GAMES_TO_GIVE_UP: usize = 10;

pub struct Summary {
    players: Vec<Tally>,
    games: usize,
    fingerprints: HashSet<u64>,
    pairs: Pairs,
    /// The first game of the pair that is being played.
    half_pair: Option<f64>,
    /// Whether the machine's load decided a game of that pair.
    is_pair_spoilt: bool,
    games_decided_by_load: usize,
    sprt: Option<Sprt>,
    /// How many games need a look.
    notable_games: usize,
    /// A line for each of the first few of them.
    notable_lines: Vec<String>,
    variety: &'static str,
    /// `None` unless it is a pool.
    cross_table: Option<CrossTable>,
}

struct Tally {
    name: Name,
    wins: usize,
    draws: usize,
    losses: usize,
    faults: BTreeMap<Fault, usize>,
    failed_runs: usize,
    /// Games with a fault or a failed run, other than those that the machine's load decided.
    games_at_fault: usize,
    roles: BTreeMap<String, RoleTally>,
    used: Duration,
}

#[derive(Default)]
struct RoleTally {
    wins: usize,
    games: usize,
}

impl Tally {
    fn games(&self) -> usize {
        self.wins + self.draws + self.losses
    }
}

impl Summary {
    pub fn of_pool(names: Vec<Name>, tooling: &Tooling) -> Self {
        Self {
            cross_table: Some(CrossTable::new(names.clone())),
            ..Self::new(names.into_iter(), None, tooling)
        }
    }

    pub fn new(names: impl Iterator<Item = Name>, sprt: Option<Sprt>, tooling: &Tooling) -> Self {
        let tally = |name| Tally {
            name,
            wins: 0,
            draws: 0,
            losses: 0,
            faults: BTreeMap::new(),
            failed_runs: 0,
            games_at_fault: 0,
            roles: BTreeMap::new(),
            used: Duration::ZERO,
        };
        Self {
            players: names.map(tally).collect(),
            games: 0,
            fingerprints: HashSet::new(),
            pairs: Pairs::default(),
            half_pair: None,
            is_pair_spoilt: false,
            games_decided_by_load: 0,
            sprt,
            notable_games: 0,
            notable_lines: Vec::new(),
            variety: tooling.variety,
            cross_table: None,
        }
    }

    pub fn add(&mut self, game: &PlayedGame) {
        self.games += 1;
        self.fingerprints.insert(game.fingerprint());
        let bot_called = |name: &Name| self.players.iter().position(|tally| tally.name == *name);
        let bots: Vec<_> = game.players.iter().filter_map(bot_called).collect();
        for (seat, &bot) in bots.iter().enumerate() {
            let tally = &mut self.players[bot];
            let placing = &game.outcome.placings[seat];
            match placing.result {
                Verdict::Win => tally.wins += 1,
                Verdict::Loss => tally.losses += 1,
                _ => tally.draws += 1,
            }
            tally.used += game.used[seat];
            if let Some(fault) = placing.fault {
                *tally.faults.entry(fault).or_default() += 1;
            }
            let failed_runs = game.failed_runs[seat];
            tally.failed_runs += failed_runs;
            if (placing.fault.is_some() || failed_runs > 0) && !game.is_decided_by_load {
                tally.games_at_fault += 1;
            }
            if let Some(role) = &placing.role {
                let in_role = tally.roles.entry(role.clone()).or_default();
                in_role.games += 1;
                if placing.result == Verdict::Win {
                    in_role.wins += 1;
                }
            }
        }
        if game.is_decided_by_load {
            self.games_decided_by_load += 1;
        }
        if let Some(cross_table) = &mut self.cross_table {
            cross_table.add(game, &bots);
            if game.has_fault() {
                self.note(
                    game,
                    &format!("{}: {}", game.table().join(" "), game.outcome.text),
                );
            }
        } else {
            self.add_to_pair(game);
            if game.needs_a_look() {
                self.note(game, &game.outcome.text);
            }
        }
    }

    fn add_to_pair(&mut self, game: &PlayedGame) {
        let score = game.placing_of(0).result.score();
        self.is_pair_spoilt |= game.is_decided_by_load;
        match self.half_pair.take() {
            Some(_) if self.is_pair_spoilt => self.is_pair_spoilt = false,
            Some(first) => self.pairs.add((first + score) / 2.0),
            None => self.half_pair = Some(score),
        }
    }

    fn note(&mut self, game: &PlayedGame, text: &str) {
        self.notable_games += 1;
        if self.notable_games <= SEEDS_LISTED {
            self.notable_lines
                .push(format!("  --seed {:<14} {text}", game.seed.to_string()));
        }
    }

    /// A pool's ratings and cross-table.
    pub fn standings(&self) -> Option<serde_json::Value> {
        Some(self.cross_table.as_ref()?.to_json(!self.is_overloaded()))
    }

    fn is_overloaded(&self) -> bool {
        self.games_decided_by_load * GAMES_FOR_EACH_OVERLOADED > self.games
    }

    /// Whether the sequential test has its answer, or cannot get one on this machine.
    pub fn is_test_over(&self) -> bool {
        if self.is_overloaded() {
            self.sprt.is_some() && self.games_decided_by_load >= OVERLOADED_GAMES_TO_GIVE_UP
        } else {
            self.decision().is_some()
        }
    }

    fn decision(&self) -> Option<Decision> {
        self.sprt?.decide(&self.pairs)
    }

    /// The first participant's score so far.
    pub fn progress(&self) -> String {
        let Tally {
            name,
            wins,
            draws,
            losses,
            ..
        } = &self.players[0];
        let pairs = &self.pairs;
        let test = self.sprt.map_or(String::new(), |test| {
            format!("  LLR {:+.2}", test.log_likelihood_ratio(pairs))
        });
        format!("{name} +{wins} ={draws} -{losses}{test}")
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut roles: Vec<_> = self
            .players
            .iter()
            .flat_map(|tally| tally.roles.keys())
            .collect();
        roles.sort();
        roles.dedup();
        let header = ["player", "wins", "draws", "losses", "score", "time a game"]
            .map(String::from)
            .into_iter();
        let header = header
            .chain(roles.iter().map(|role| format!("wins as {role}")))
            .chain(["faults".into()]);
        let row = |tally: &Tally| {
            let Tally {
                wins,
                draws,
                losses,
                ..
            } = *tally;
            let score = 100.0 * (wins as f64 + draws as f64 / 2.0) / tally.games() as f64;
            let mut faults: Vec<_> = tally
                .faults
                .iter()
                .map(|(fault, count)| format!("{count} {}", fault.word()))
                .collect();
            if tally.failed_runs > 0 {
                faults.push(format!("{} failed-run", tally.failed_runs));
            }
            let as_role = |&role| match tally.roles.get(role) {
                Some(&RoleTally { wins, games }) => {
                    format!("{:.0}% of {games}", 100.0 * wins as f64 / games as f64)
                }
                None => "-".into(),
            };
            let mut row = vec![tally.name.to_string()];
            row.extend([wins, draws, losses].map(|count| count.to_string()));
            row.extend([
                format!("{score:.1}%"),
                format!("{:.1?}", tally.used.div_f64(tally.games() as f64)),
            ]);
            row.extend(roles.iter().map(as_role));
            row.push(if faults.is_empty() {
                "none".into()
            } else {
                faults.join(", ")
            });
            row
        };
        writeln!(
            f,
            "{}",
            table(
                header,
                self.players
                    .iter()
                    .filter(|tally| tally.games() > 0)
                    .map(row)
            )
        )
    }

    fn write_duel(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = &self.players[..] else {
            return Ok(());
        };
        let Some(estimate) = self.pairs.estimate() else {
            return Ok(());
        };
        let name = &first.name;
        let rival = &second.name;
        let elo = estimate.elo;
        let low = estimate.low;
        let high = estimate.high;
        writeln!(
            f,
            "\nElo of {name} over {rival}: {elo:+.0} (95% interval {low:+.0} to {high:+.0})"
        )?;
        let Some(test @ Sprt { elo0, elo1 }) = self.sprt else {
            return Ok(());
        };
        let verdict = match self.decision() {
            Some(Decision::Elo1) => {
                format!("H1 accepted: the difference is {elo1} rather than {elo0}")
            }
            Some(Decision::Elo0) => {
                format!("H0 accepted: the difference is {elo0} rather than {elo1}")
            }
            None => "undecided; it needs more games".into(),
        };
        let ratio = test.log_likelihood_ratio(&self.pairs);
        let bound = Sprt::bound();
        writeln!(
            f,
            "SPRT: {verdict} (LLR {ratio:+.2}, bounds ±{bound:.2}, 5% risk each way)"
        )
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.games == 0 {
            return writeln!(f, "No game was finished.");
        }
        self.write_table(f)?;
        if let Some(cross_table) = &self.cross_table {
            cross_table.write(f, !self.is_overloaded())?;
        } else if !self.is_overloaded() {
            self.write_duel(f)?;
        }
        if self.games_decided_by_load > 0 {
            writeln!(
                f,
                "\nWarning: in {} of {} games a bot lost on time after waiting long for a core.",
                self.games_decided_by_load, self.games
            )?;
            let effect = if self.is_overloaded() {
                "No rating is given"
            } else if self.cross_table.is_some() {
                "The ratings leave their tables out"
            } else {
                "The rating leaves their pairs out"
            };
            writeln!(
                f,
                "{effect}. Lower --jobs or the bots' threads, or stop other work on this machine."
            )?;
        }
        let distinct = self.fingerprints.len();
        let games = self.games;
        let notable = self.notable_games;
        if let Some(tally) = self
            .players
            .iter()
            .find(|tally| 2 * tally.games_at_fault > tally.games())
        {
            writeln!(
                f,
                "\nWarning: {} was at fault in most games, so this measures little. Try `matchline check`.",
                tally.name
            )?;
        } else if !self.is_overloaded() && distinct * 10 < games * 9 {
            let variety = self.variety;
            writeln!(
                f,
                "\nWarning: only {distinct} of {games} games differ; the rest are repeats, as with deterministic bots."
            )?;
            writeln!(
                f,
                "No interval or test on them means anything. For variety, {variety}."
            )?;
        }
        if notable > 0 && self.cross_table.is_some() {
            writeln!(
                f,
                "\nGames with a fault: {notable}. To run one again with transcripts, give `matchline play`"
            )?;
            writeln!(
                f,
                "the same settings, --save DIR, its seed, and its bots in this order:"
            )?;
            writeln!(f, "{}", self.notable_lines.join("\n"))?;
        } else if notable > 0 {
            writeln!(
                f,
                "\nGames lost by {} or with a fault: {notable}. To run one again with transcripts,",
                self.players[0].name
            )?;
            writeln!(
                f,
                "add --games 1 --save DIR and its seed to the same command:\n{}",
                self.notable_lines.join("\n")
            )?;
        }
        if notable > SEEDS_LISTED {
            writeln!(
                f,
                "  ... --json gives every game's seed, and --save DIR keeps such games as they \
                 happen"
            )?;
        }
        Ok(())
    }
}
