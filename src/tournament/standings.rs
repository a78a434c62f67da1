//! Who leads.

use std::cmp::Reverse;
use std::collections::HashMap;

use matchline_protocol::Name;
use serde::Serialize;

use super::{Format, Mark, Stage, Tournament, knockout};
use crate::games::Verdict;

#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    pub rank: usize,
    pub name: Name,
    pub points: f64,
    /// Matches that took place. Wins, draws and losses add up to it.
    pub played: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// Byes, and matches whose opponent was absent.
    pub walkovers: u32,
    pub forfeits: u32,
    /// The sum of the opponents' points.
    pub buchholz: f64,
    /// The same, with each weighted by the score against it.
    pub sonneborn_berger: f64,
    /// In a knockout, byes included.
    pub rounds_won: u32,
    pub withdrawn: bool,
}

impl Format {
    pub fn ranking(self) -> &'static str {
        match self {
            Self::RoundRobin => "points, Sonneborn-Berger, wins",
            Self::Swiss => "points, Buchholz, Sonneborn-Berger, wins",
            Self::Knockout => "rounds won, points, Sonneborn-Berger, wins",
            Self::Tables => "points, wins",
        }
    }
}

impl Tournament {
    /// Best first. `docs/tournaments.md` states the points and the tie-breaks.
    pub fn standings(&self) -> Vec<Standing> {
        let mut rows = self.tally();
        let rounds_won =
            if self.plan.format == Format::Knockout { knockout::rounds_won(self) } else { vec![0; rows.len()] };
        for fixture in self.fixtures.iter().filter(|_| self.plan.format != Format::Tables) {
            for ((player, mark), &opponent) in fixture.marks().zip(fixture.slot.players.iter().rev()) {
                let strength = if opponent == player { 0.0 } else { rows[opponent].points };
                rows[player].buchholz += strength / f64::from(self.plan.games);
                rows[player].sonneborn_berger += strength * mark.score();
            }
        }
        let mut order = if self.stage == Stage::Open { (0..rows.len()).collect() } else { self.seeding.clone() };
        order.sort_by_key(|&entrant| {
            let row = &rows[entrant];
            let buchholz = if self.plan.format == Format::Swiss { row.buchholz } else { 0.0 };
            Reverse((
                rounds_won[entrant],
                [row.points, buchholz, row.sonneborn_berger].map(|value| (value * 1000.0).round() as i64),
                row.wins,
            ))
        });
        order
            .into_iter()
            .zip(1..)
            .map(|(entrant, rank)| Standing { rank, rounds_won: rounds_won[entrant], ..rows[entrant].clone() })
            .collect()
    }

    fn tally(&self) -> Vec<Standing> {
        let marks = || self.fixtures.iter().flat_map(|fixture| fixture.marks());
        let mut sides: HashMap<&str, (f64, f64)> = HashMap::new();
        for (_, mark) in marks() {
            if let Mark::Played { score, side: Some(side), .. } = mark {
                let (sum, count) = sides.entry(side).or_default();
                (*sum, *count) = (*sum + score, *count + 1.0);
            }
        }
        let blank = |entrant: &super::Entrant| Standing {
            rank: 0,
            name: entrant.name.clone(),
            points: 0.0,
            played: 0,
            wins: 0,
            draws: 0,
            losses: 0,
            walkovers: 0,
            forfeits: 0,
            buchholz: 0.0,
            sonneborn_berger: 0.0,
            rounds_won: 0,
            withdrawn: entrant.withdrawn,
        };
        let mut rows: Vec<_> = self.entrants.iter().map(blank).collect();
        for (player, mark) in marks() {
            let row = &mut rows[player];
            let (count, par) = match mark {
                Mark::Walkover => (&mut row.walkovers, 0.0),
                // Where points are relative, staying away must not be better than losing.
                Mark::Forfeit => (&mut row.forfeits, if sides.is_empty() { 0.0 } else { 1.0 }),
                Mark::Played { result, side, .. } => {
                    row.played += 1;
                    let count = match result {
                        Verdict::Win => &mut row.wins,
                        Verdict::Loss => &mut row.losses,
                        Verdict::Draw | Verdict::Aborted => &mut row.draws,
                    };
                    (count, side.as_deref().map_or(0.0, |side| sides[side].0 / sides[side].1))
                }
            };
            *count += 1;
            row.points += mark.score() - par;
        }
        // Adding zero turns a negative zero into a plain one.
        rows.iter_mut().for_each(|row| row.points = (row.points * 1000.0).round() / 1000.0 + 0.0);
        rows
    }
}
