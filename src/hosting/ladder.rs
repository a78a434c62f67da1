//! Chooses the rated matches between hosted bots that teach the most, in one game.
//!
//! The bot whose rating is least certain plays next, so a new version comes first. It meets those
//! nearest in rating, since an even match teaches most, but not the same ones for ever.

use std::collections::HashMap;

use matchline_protocol::Name;

use crate::rating::{FULL_MEETINGS, Rating};

/// A rating is settled at this uncertainty. That of a busy duellist levels off near 40.
const SETTLED_UNCERTAINTY: f64 = 60.0;
/// One that wins or loses every match never gets there, so this many matches of a version settle it
/// too.
const MOST_MATCHES: u32 = 300;
/// How many rating points nearer an opponent must be to make up for one more meeting.
const POINTS_PER_MEETING: f64 = 20.0;
/// What a match takes off an uncertainty, roughly. It spreads the matches that run at once over the
/// bots.
const GAIN_PER_MATCH: f64 = 2.0;

pub struct RatedBot {
    pub name: Name,
    pub version: u32,
    pub rating: Rating,
}

#[derive(Default)]
pub struct HostedLadder {
    histories: HashMap<Name, History>,
}

/// One version's matches on this ladder.
#[derive(Default)]
struct History {
    version: u32,
    matches: u32,
    /// Its uncertainty when it was last chosen, and how often it has been chosen at that. Those
    /// matches still run.
    awaited: (f64, u32),
    /// By the opponent's name and version.
    meetings: HashMap<(Name, u32), u32>,
    /// Above zero if it has had more early seats than late ones.
    early_seats: i64,
}

impl HostedLadder {
    /// Who should play next, as places in `candidates` in seat order. `None` if every rating is
    /// settled.
    pub fn next_table(&self, candidates: &[RatedBot], seats: usize) -> Option<Vec<usize>> {
        let mut unsettled: Vec<_> = (0..candidates.len())
            .filter_map(|index| Some((self.urgency(&candidates[index])?, index)))
            .collect();
        unsettled.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let mut table = unsettled
            .into_iter()
            .find_map(|(_, own)| self.table_for(own, candidates, seats))?;
        table.sort_by_key(|&index| {
            self.history(&candidates[index])
                .map_or(0, |history| history.early_seats)
        });
        Some(table)
    }

    /// Notes that these bots have been seated, in this order.
    pub fn note(&mut self, table: &[&RatedBot]) {
        for (seat, own) in table.iter().enumerate() {
            let history = self.histories.entry(own.name.clone()).or_default();
            if history.version != own.version {
                *history = History {
                    version: own.version,
                    ..History::default()
                };
            }
            history.matches += 1;
            history.awaited = (own.rating.uncertainty, history.running(own) + 1);
            history.early_seats += table.len() as i64 - 1 - 2 * seat as i64;
            for other in table.iter().filter(|other| other.name != own.name) {
                *history
                    .meetings
                    .entry((other.name.clone(), other.version))
                    .or_default() += 1;
            }
        }
    }

    fn history(&self, bot: &RatedBot) -> Option<&History> {
        self.histories
            .get(&bot.name)
            .filter(|history| history.version == bot.version)
    }

    /// `None` if its rating is settled.
    fn urgency(&self, bot: &RatedBot) -> Option<f64> {
        let (matches, running) = self
            .history(bot)
            .map_or((0, 0), |history| (history.matches, history.running(bot)));
        let is_settled = bot.rating.uncertainty <= SETTLED_UNCERTAINTY || matches >= MOST_MATCHES;
        (!is_settled).then(|| bot.rating.uncertainty - GAIN_PER_MATCH * f64::from(running))
    }

    fn table_for(&self, own: usize, candidates: &[RatedBot], seats: usize) -> Option<Vec<usize>> {
        let bot = &candidates[own];
        let history = self.history(bot);
        let mut opponents = Vec::new();
        for (index, other) in candidates
            .iter()
            .enumerate()
            .filter(|&(index, _)| index != own)
        {
            let met = history
                .and_then(|history| history.meetings.get(&(other.name.clone(), other.version)));
            let met = met.copied().unwrap_or_default();
            // Further meetings would make no rating more certain.
            if met < FULL_MEETINGS {
                let distance = (other.rating.rating - bot.rating.rating).abs();
                opponents.push((distance + POINTS_PER_MEETING * f64::from(met), index));
            }
        }
        opponents.sort_by(|(one, _), (other, _)| one.total_cmp(other));
        Some(
            opponents
                .get(..seats - 1)?
                .iter()
                .map(|&(_, index)| index)
                .chain([own])
                .collect(),
        )
    }
}

impl History {
    fn running(&self, bot: &RatedBot) -> u32 {
        let (uncertainty, count) = self.awaited;
        if uncertainty == bot.rating.uncertainty {
            count
        } else {
            0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(ratings: &[(f64, f64)]) -> Vec<RatedBot> {
        let candidate = |(index, &(rating, uncertainty)): (usize, _)| RatedBot {
            name: Name::resembling("b", index + 1),
            version: 1,
            rating: Rating {
                rating,
                uncertainty,
            },
        };
        ratings.iter().enumerate().map(candidate).collect()
    }

    /// The tables until the ladder rests, with no rating ever moving.
    fn play_out(ladder: &mut HostedLadder, bots: &[RatedBot]) -> Vec<Vec<usize>> {
        let mut tables = Vec::new();
        while let Some(table) = ladder.next_table(bots, 2).filter(|_| tables.len() < 1000) {
            ladder.note(&table.iter().map(|&index| &bots[index]).collect::<Vec<_>>());
            tables.push(table);
        }
        tables
    }

    #[test]
    fn the_least_certain_meets_its_nearest_and_a_settled_ladder_rests() {
        let ladder = HostedLadder::default();
        let bots = field(&[
            (1200.0, 70.0),
            (1590.0, 45.0),
            (1600.0, 110.0),
            (1900.0, 45.0),
        ]);
        assert_eq!(ladder.next_table(&bots, 2), Some(vec![1, 2]));
        assert_eq!(ladder.next_table(&bots, 5), None);
        assert_eq!(
            ladder.next_table(&field(&[(1500.0, 60.0), (1500.0, 45.0)]), 2),
            None
        );
    }

    #[test]
    fn two_bots_take_turns_to_start_and_rest_until_a_new_version() {
        let mut ladder = HostedLadder::default();
        let mut bots = field(&[(1500.0, 150.0), (1500.0, 150.0)]);
        let tables = play_out(&mut ladder, &bots);
        assert_eq!(
            (
                tables.len(),
                tables.iter().filter(|table| table[0] == 0).count()
            ),
            (30, 15)
        );
        bots[1].version = 2;
        assert_eq!(play_out(&mut ladder, &bots).len(), 30);
    }
}
