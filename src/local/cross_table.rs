//! How each bot of a pool did against each other, and the ratings that follow.

use std::collections::HashMap;
use std::fmt;

use matchline_protocol::Name;
use serde_json::{Value, json};

use super::played::PlayedGame;
use crate::games::Verdict;
use crate::rating::{Meetings, PoolRating, rate_pool};
use crate::report::table;

pub struct CrossTable {
    names: Vec<Name>,
    /// By bot and rival.
    results: HashMap<(usize, usize), HeadToHead>,
    /// The tables that count for the ratings.
    tables: Vec<Meetings>,
    current: CurrentTable,
}

/// The table whose games are being played: one game for each rotation of its seats.
#[derive(Default)]
struct CurrentTable {
    meetings: Meetings,
    games: usize,
    /// Whether the machine's load decided any of its games, so that it must not count.
    is_decided_by_load: bool,
}

#[derive(Default, serde::Serialize)]
struct HeadToHead {
    wins: usize,
    draws: usize,
    losses: usize,
}

struct PoolEntry {
    bot: usize,
    /// `None` if nothing is known, and for the first bot, from which the others are measured.
    rating: Option<PoolRating>,
}

impl PoolEntry {
    fn elo_for_sorting(&self) -> f64 {
        match self.rating {
            Some(rating) => rating.elo,
            None if self.bot == 0 => 0.0,
            None => f64::NEG_INFINITY,
        }
    }
}

impl CrossTable {
    pub fn new(names: Vec<Name>) -> Self {
        Self {
            names,
            results: HashMap::new(),
            tables: Vec::new(),
            current: CurrentTable::default(),
        }
    }

    /// `bots` says which of the names sat in each seat.
    pub fn add(&mut self, game: &PlayedGame, bots: &[usize]) {
        let seated = || bots.iter().copied().zip(&game.outcome.placings);
        for (bot, placing) in seated() {
            for (rival, rivals_placing) in seated() {
                if rival == bot || placing.is_ally_of(rivals_placing) {
                    continue;
                }
                let verdict = placing.verdict_against(rivals_placing);
                let results = self.results.entry((bot, rival)).or_default();
                match verdict {
                    Verdict::Win => results.wins += 1,
                    Verdict::Loss => results.losses += 1,
                    Verdict::Draw | Verdict::Aborted => results.draws += 1,
                }
                if bot < rival {
                    self.current.meetings.add(bot, rival, verdict.score());
                }
            }
        }
        self.current.games += 1;
        self.current.is_decided_by_load |= game.is_decided_by_load;
        if self.current.games == bots.len() {
            let finished = std::mem::take(&mut self.current);
            if !finished.is_decided_by_load {
                self.tables.push(finished.meetings);
            }
        }
    }

    /// Each bot with its rating, the strongest first.
    fn standings(&self, is_rated: bool) -> Vec<PoolEntry> {
        let tables: &[Meetings] = if is_rated { &self.tables } else { &[] };
        let ratings = rate_pool(self.names.len(), tables);
        let mut standings = Vec::new();
        for (bot, rating) in ratings.into_iter().enumerate() {
            standings.push(PoolEntry { bot, rating });
        }
        standings.sort_by(|one, other| other.elo_for_sorting().total_cmp(&one.elo_for_sorting()));
        standings
    }

    pub fn write(&self, f: &mut fmt::Formatter<'_>, is_rated: bool) -> fmt::Result {
        let standings = self.standings(is_rated);
        let mut header = Vec::from(["", "player", "Elo", "95% interval"].map(String::from));
        header.extend((1..=standings.len()).map(|place| format!("vs {place}")));
        let mut rows = Vec::new();
        for (index, &PoolEntry { bot, rating }) in standings.iter().enumerate() {
            let mut row = vec![(index + 1).to_string(), self.names[bot].to_string()];
            row.extend(match rating {
                Some(PoolRating { elo, low, high }) => {
                    [signed(elo), format!("{} to {}", signed(low), signed(high))]
                }
                None if bot == 0 && is_rated => ["0".into(), "-".into()],
                None => ["-".into(), "-".into()],
            });
            row.extend(standings.iter().map(|rival| self.cell(bot, rival.bot)));
            rows.push(row);
        }
        let first = &self.names[0];
        writeln!(
            f,
            "\nElo over {first}, and wins-draws-losses against each rival:\n"
        )?;
        writeln!(f, "{}", table(header, rows))
    }

    fn cell(&self, bot: usize, rival: usize) -> String {
        match self.results.get(&(bot, rival)) {
            Some(results) => format!("{}-{}-{}", results.wins, results.draws, results.losses),
            None => "-".into(),
        }
    }

    /// A number that is unknown or infinite is `null`.
    pub fn to_json(&self, is_rated: bool) -> Value {
        let mut standings = Vec::new();
        for PoolEntry { bot, rating } in self.standings(is_rated) {
            let mut against = serde_json::Map::new();
            for (rival, name) in self.names.iter().enumerate() {
                if let Some(results) = self.results.get(&(bot, rival)) {
                    against.insert(name.to_string(), json!(results));
                }
            }
            let elo = if bot == 0 && is_rated {
                Some(0.0)
            } else {
                rating.map(|rating| rating.elo)
            };
            standings.push(json!({
                "name": self.names[bot].as_str(),
                "elo": elo,
                "low": rating.map(|rating| rating.low),
                "high": rating.map(|rating| rating.high),
                "against": against,
            }));
        }
        json!({ "standings": standings })
    }
}

/// Adding zero turns the -0 that rounding may give into +0.
fn signed(elo: f64) -> String {
    format!("{:+}", elo.round() + 0.0)
}
