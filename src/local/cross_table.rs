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
    results: HashMap<(usize, usize), Results>,
    /// The tables that count for the ratings.
    tables: Vec<Meetings>,
    /// The table that is being played.
    sitting: Sitting,
}

#[derive(Default)]
struct Sitting {
    meetings: Meetings,
    games: usize,
    /// Whether the machine's load decided one of its games.
    is_spoilt: bool,
}

#[derive(Default, serde::Serialize)]
struct Results {
    wins: usize,
    draws: usize,
    losses: usize,
}

impl CrossTable {
    pub fn new(names: Vec<Name>) -> Self {
        Self {
            names,
            results: HashMap::new(),
            tables: Vec::new(),
            sitting: Sitting::default(),
        }
    }

    /// `bots` says which of the names sat in each seat.
    pub fn add(&mut self, game: &PlayedGame, bots: &[usize]) {
        let seated = || bots.iter().copied().zip(&game.outcome.placings);
        for (bot, placing) in seated() {
            for (rival, rivals_placing) in
                seated().filter(|&(rival, other)| rival != bot && !placing.is_ally_of(other))
            {
                let verdict = placing.verdict_against(rivals_placing);
                let results = self.results.entry((bot, rival)).or_default();
                match verdict {
                    Verdict::Win => results.wins += 1,
                    Verdict::Loss => results.losses += 1,
                    Verdict::Draw | Verdict::Aborted => results.draws += 1,
                }
                if bot < rival {
                    self.sitting.meetings.add(bot, rival, verdict.score());
                }
            }
        }
        self.sitting.games += 1;
        self.sitting.is_spoilt |= game.is_decided_by_load;
        if self.sitting.games == bots.len() {
            let sitting = std::mem::take(&mut self.sitting);
            if !sitting.is_spoilt {
                self.tables.push(sitting.meetings);
            }
        }
    }

    /// Each bot with its rating, the strongest first.
    fn standings(&self, is_rated: bool) -> Vec<(usize, Option<PoolRating>)> {
        let tables: &[Meetings] = if is_rated { &self.tables } else { &[] };
        let mut standings: Vec<_> = rate_pool(self.names.len(), tables)
            .into_iter()
            .enumerate()
            .collect();
        let elo = |&(bot, rating): &(usize, Option<PoolRating>)| match rating {
            Some(rating) => rating.elo,
            None if bot == 0 => 0.0,
            None => f64::NEG_INFINITY,
        };
        standings.sort_by(|one, other| elo(other).total_cmp(&elo(one)));
        standings
    }

    pub fn write(&self, f: &mut fmt::Formatter<'_>, is_rated: bool) -> fmt::Result {
        let standings = self.standings(is_rated);
        let header = ["", "player", "Elo", "95% interval"]
            .map(String::from)
            .into_iter();
        let header = header.chain((1..=standings.len()).map(|place| format!("vs {place}")));
        let row =
            |(index, &(bot, rating)): (usize, &(usize, Option<PoolRating>))| {
                let mut row = vec![(index + 1).to_string(), self.names[bot].to_string()];
                row.extend(match rating {
                    Some(PoolRating { elo, low, high }) => {
                        [signed(elo), format!("{} to {}", signed(low), signed(high))]
                    }
                    None if bot == 0 && is_rated => ["0".into(), "-".into()],
                    None => ["-".into(), "-".into()],
                });
                row.extend(standings.iter().map(
                    |&(rival, _)| match self.results.get(&(bot, rival)) {
                        Some(Results {
                            wins,
                            draws,
                            losses,
                        }) => format!("{wins}-{draws}-{losses}"),
                        None => "-".into(),
                    },
                ));
                row
            };
        writeln!(
            f,
            "\nElo over {}, and wins-draws-losses against each rival:\n",
            self.names[0]
        )?;
        writeln!(
            f,
            "{}",
            table(header, standings.iter().enumerate().map(row))
        )
    }

    /// What is unknown or infinite is `null`.
    pub fn to_json(&self, is_rated: bool) -> Value {
        let entry = |(bot, rating): (usize, Option<PoolRating>)| {
            let against: serde_json::Map<_, _> = (0..self.names.len())
                .filter_map(|rival| {
                    Some((
                        self.names[rival].to_string(),
                        json!(self.results.get(&(bot, rival))?),
                    ))
                })
                .collect();
            let elo = if bot == 0 && is_rated {
                Some(0.0)
            } else {
                rating.map(|rating| rating.elo)
            };
            json!({
                "name": self.names[bot].as_str(),
                "elo": elo,
                "low": rating.map(|rating| rating.low),
                "high": rating.map(|rating| rating.high),
                "against": against,
            })
        };
        json!({ "standings": self.standings(is_rated).into_iter().map(entry).collect::<Vec<_>>() })
    }
}

/// Adding zero turns the -0 that rounding may give into +0.
fn signed(elo: f64) -> String {
    format!("{:+}", elo.round() + 0.0)
}
