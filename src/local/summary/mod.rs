//! Adds up the games of a series or a pool.

mod display;

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use matchline_protocol::Name;

use super::cross_table::CrossTable;
use super::played::PlayedGame;
use crate::games::{Fault, Tooling, Verdict};
use crate::rating::{Pairs, Sprt, SprtDecision};

const SEEDS_LISTED: usize = 10;

/// If the machine's load decided more than one game in this many, no rating is given.
const GAMES_FOR_EACH_OVERLOADED: usize = 10;
/// On an overloaded machine, a sequential test is given up once load has decided this many games.
const OVERLOADED_GAMES_TO_GIVE_UP: usize = 10;

pub struct Summary {
    players: Vec<PlayerTally>,
    games: usize,
    /// Of the games with no fault, since a bot that always crashes has earned its losses.
    fingerprints: HashSet<u64>,
    /// The orders in which the bots sat in those games.
    seatings: HashSet<Vec<Name>>,
    repeated_games: usize,
    pairs: Pairs,
    /// The first bot's score in the first game of the pair that is being played.
    first_of_pair: Option<f64>,
    /// Whether the machine's load decided a game of that pair.
    is_pair_decided_by_load: bool,
    games_decided_by_load: usize,
    sprt: Option<Sprt>,
    /// How many games the author may want to look at.
    notable_games: usize,
    /// A line for each of the first few of them.
    notable_lines: Vec<String>,
    variety_advice: &'static str,
    /// `None` unless it is a pool.
    cross_table: Option<CrossTable>,
}

struct PlayerTally {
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

impl PlayerTally {
    fn games(&self) -> usize {
        self.wins + self.draws + self.losses
    }

    fn add(&mut self, game: &PlayedGame, seat: usize) {
        let placing = &game.outcome.placings[seat];
        match placing.result {
            Verdict::Win => self.wins += 1,
            Verdict::Loss => self.losses += 1,
            _ => self.draws += 1,
        }
        self.used += game.used[seat];
        if let Some(fault) = placing.fault {
            *self.faults.entry(fault).or_default() += 1;
        }
        let failed_runs = game.failed_runs[seat];
        self.failed_runs += failed_runs;
        if (placing.fault.is_some() || failed_runs > 0) && !game.is_decided_by_load {
            self.games_at_fault += 1;
        }
        if let Some(role) = &placing.role {
            let in_role = self.roles.entry(role.clone()).or_default();
            in_role.games += 1;
            if placing.result == Verdict::Win {
                in_role.wins += 1;
            }
        }
    }
}

impl Summary {
    pub fn of_pool(names: Vec<Name>, tooling: &Tooling) -> Self {
        Self {
            cross_table: Some(CrossTable::new(names.clone())),
            ..Self::of_series(names, None, tooling)
        }
    }

    pub fn of_series(names: Vec<Name>, sprt: Option<Sprt>, tooling: &Tooling) -> Self {
        let tally = |name| PlayerTally {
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
            players: names.into_iter().map(tally).collect(),
            games: 0,
            fingerprints: HashSet::new(),
            seatings: HashSet::new(),
            repeated_games: 0,
            pairs: Pairs::default(),
            first_of_pair: None,
            is_pair_decided_by_load: false,
            games_decided_by_load: 0,
            sprt,
            notable_games: 0,
            notable_lines: Vec::new(),
            variety_advice: tooling.variety,
            cross_table: None,
        }
    }

    pub fn add(&mut self, game: &PlayedGame) {
        self.games += 1;
        if !game.has_fault() {
            self.repeated_games += usize::from(!self.fingerprints.insert(game.fingerprint()));
            self.seatings.insert(game.players.clone());
        }
        let bot_called = |name: &Name| self.players.iter().position(|tally| tally.name == *name);
        let bots: Vec<_> = game.players.iter().filter_map(bot_called).collect();
        for (seat, &bot) in bots.iter().enumerate() {
            self.players[bot].add(game, seat);
        }
        if game.is_decided_by_load {
            self.games_decided_by_load += 1;
        }
        if let Some(cross_table) = &mut self.cross_table {
            cross_table.add(game, &bots);
            if game.has_fault() {
                let text = format!("{}: {}", game.table().join(" "), game.outcome.text);
                self.add_notable(game, &text);
            }
        } else {
            self.add_to_pair(game);
            if game.is_notable() {
                self.add_notable(game, &game.outcome.text);
            }
        }
    }

    fn add_to_pair(&mut self, game: &PlayedGame) {
        let score = game.placing_of(0).result.score();
        self.is_pair_decided_by_load |= game.is_decided_by_load;
        match self.first_of_pair.take() {
            Some(_) if self.is_pair_decided_by_load => self.is_pair_decided_by_load = false,
            Some(first) => self.pairs.add((first + score) / 2.0),
            None => self.first_of_pair = Some(score),
        }
    }

    fn add_notable(&mut self, game: &PlayedGame, text: &str) {
        self.notable_games += 1;
        if self.notable_games <= SEEDS_LISTED {
            let seed = game.seed.to_string();
            self.notable_lines
                .push(format!("  --seed {seed:<14} {text}"));
        }
    }

    /// A pool's ratings and cross-table.
    pub fn standings(&self) -> Option<serde_json::Value> {
        Some(self.cross_table.as_ref()?.to_json(self.is_rated()))
    }

    fn is_rated(&self) -> bool {
        !self.is_overloaded() && !self.only_repeats_itself()
    }

    /// Whether each seating gives the same game every time. Playing that again tells nothing new,
    /// but would narrow every interval. A small game has repeats by chance too, and those do count.
    fn only_repeats_itself(&self) -> bool {
        2 * self.repeated_games >= self.games && self.fingerprints.len() == self.seatings.len()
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

    fn decision(&self) -> Option<SprtDecision> {
        self.sprt?.decide(&self.pairs)
    }

    /// The first bot's score so far.
    pub fn progress(&self) -> String {
        let first = &self.players[0];
        let mut text = format!(
            "{} +{} ={} -{}",
            first.name, first.wins, first.draws, first.losses
        );
        if let Some(test) = self.sprt {
            text += &format!("  LLR {:+.2}", test.log_likelihood_ratio(&self.pairs));
        }
        text
    }
}
