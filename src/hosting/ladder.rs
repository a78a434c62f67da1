//! Chooses one game's rated matches between hosted bots, so that their ratings settle quickly.
//!
//! The bot whose rating is least certain plays next, so a new version comes first. It meets the
//! bots that it has met least. Ratings play no part in that choice: a bot that met only those
//! nearest to it would keep whatever lead luck had given it.

use std::collections::HashMap;

use matchline_protocol::Name;

use crate::lobby::BotVersion;
use crate::rating::{FULL_MEETINGS, Rating};

/// A rating is settled at this uncertainty. In a game for two, a busy bot's levels off near 40.
const SETTLED_UNCERTAINTY: f64 = 60.0;
/// A bot that wins or loses every match stays uncertain, so this many matches also settle a
/// version.
const MOST_MATCHES: u32 = 300;
/// Roughly how much one match lowers an uncertainty. Counting this for matches in progress spreads
/// simultaneous matches over the bots.
const GAIN_PER_MATCH: f64 = 2.0;

pub struct RatedBot {
    pub name: Name,
    pub version: u32,
    pub rating: Rating,
}

#[derive(Default)]
pub struct HostedLadder {
    histories: HashMap<Name, VersionHistory>,
}

/// One version's matches on this ladder.
#[derive(Default)]
struct VersionHistory {
    version: u32,
    matches: u32,
    in_progress: MatchesInProgress,
    /// How often it has met each opponent.
    meetings: HashMap<BotVersion, u32>,
    /// Above zero if the version has had more early seats than late ones.
    early_seats: i64,
}

/// A finished match changes a bot's uncertainty. So all the matches that began at its present
/// uncertainty are still in progress.
#[derive(Default)]
struct MatchesInProgress {
    uncertainty_at_start: f64,
    count: u32,
}

/// A bot's index among the candidates, with the figure by which it is ranked.
struct RankedBot {
    index: usize,
    score: f64,
}

impl RatedBot {
    pub fn bot_version(&self) -> BotVersion {
        BotVersion {
            name: self.name.clone(),
            version: self.version,
        }
    }
}

impl HostedLadder {
    /// Returns the indices in `candidates` of the bots that should play next, in seat order, or
    /// `None` if every rating is settled.
    pub fn next_table(&self, candidates: &[RatedBot], seats: usize) -> Option<Vec<usize>> {
        let mut unsettled = Vec::new();
        for (index, bot) in candidates.iter().enumerate() {
            if let Some(score) = self.urgency(bot) {
                unsettled.push(RankedBot { index, score });
            }
        }
        unsettled.sort_by(|one, other| other.score.total_cmp(&one.score));
        let mut table = unsettled
            .iter()
            .find_map(|bot| self.table_for(bot.index, candidates, seats))?;
        table.sort_by_key(|&index| {
            let history = self.history(&candidates[index]);
            history.map_or(0, |history| history.early_seats)
        });
        Some(table)
    }

    /// Records that these bots have been seated, in this order.
    pub fn record_table(&mut self, table: &[&RatedBot]) {
        for (seat, own) in table.iter().enumerate() {
            let history = self.histories.entry(own.name.clone()).or_default();
            if history.version != own.version {
                *history = VersionHistory {
                    version: own.version,
                    ..VersionHistory::default()
                };
            }
            history.matches += 1;
            history.in_progress = MatchesInProgress {
                uncertainty_at_start: own.rating.uncertainty,
                count: history.matches_in_progress(own) + 1,
            };
            history.early_seats += table.len() as i64 - 1 - 2 * seat as i64;
            for other in table.iter().filter(|other| other.name != own.name) {
                *history.meetings.entry(other.bot_version()).or_default() += 1;
            }
        }
    }

    fn history(&self, bot: &RatedBot) -> Option<&VersionHistory> {
        self.histories
            .get(&bot.name)
            .filter(|history| history.version == bot.version)
    }

    /// The bot with the highest urgency plays next. Returns `None` if its rating is settled.
    fn urgency(&self, bot: &RatedBot) -> Option<f64> {
        if bot.rating.uncertainty <= SETTLED_UNCERTAINTY || self.matches(bot) >= MOST_MATCHES {
            return None;
        }
        let history = self.history(bot);
        let in_progress = history.map_or(0, |history| history.matches_in_progress(bot));
        Some(bot.rating.uncertainty - GAIN_PER_MATCH * f64::from(in_progress))
    }

    /// Fills a table for one bot, each time with the bot that those at the table have met least.
    fn table_for(&self, own: usize, candidates: &[RatedBot], seats: usize) -> Option<Vec<usize>> {
        let meetings = |one: usize, other: usize| {
            let history = self.history(&candidates[one]);
            history.map_or(0, |history| history.meetings_with(&candidates[other]))
        };
        // Further meetings would make no rating more certain.
        let mut opponents: Vec<_> = (0..candidates.len())
            .filter(|&other| other != own && meetings(own, other) < FULL_MEETINGS)
            .collect();
        let mut table = vec![own];
        while table.len() < seats {
            let familiarity = |&(_, &other): &(usize, &usize)| {
                let met: u32 = table.iter().map(|&seated| meetings(seated, other)).sum();
                (met, self.matches(&candidates[other]))
            };
            let (place, _) = opponents.iter().enumerate().min_by_key(familiarity)?;
            table.push(opponents.swap_remove(place));
        }
        Some(table)
    }

    fn matches(&self, bot: &RatedBot) -> u32 {
        self.history(bot).map_or(0, |history| history.matches)
    }
}

impl VersionHistory {
    fn matches_in_progress(&self, bot: &RatedBot) -> u32 {
        if self.in_progress.uncertainty_at_start == bot.rating.uncertainty {
            self.in_progress.count
        } else {
            0
        }
    }

    fn meetings_with(&self, opponent: &RatedBot) -> u32 {
        let meetings = self.meetings.get(&opponent.bot_version());
        meetings.copied().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rated_bots(ratings: &[(f64, f64)]) -> Vec<RatedBot> {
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

    /// Returns every table that the ladder chooses, if no rating ever moves.
    fn tables_until_settled(ladder: &mut HostedLadder, bots: &[RatedBot]) -> Vec<Vec<usize>> {
        let mut tables = Vec::new();
        while let Some(table) = ladder.next_table(bots, 2).filter(|_| tables.len() < 1000) {
            let seated: Vec<_> = table.iter().map(|&index| &bots[index]).collect();
            ladder.record_table(&seated);
            tables.push(table);
        }
        tables
    }

    #[test]
    fn the_least_certain_meets_each_other_in_turn_and_a_settled_ladder_rests() {
        let mut ladder = HostedLadder::default();
        let bots = rated_bots(&[
            (1200.0, 55.0),
            (1590.0, 45.0),
            (1600.0, 110.0),
            (1900.0, 45.0),
        ]);
        assert_eq!(ladder.next_table(&bots, 5), None);
        let tables = tables_until_settled(&mut ladder, &bots);
        let opponent = |table: &Vec<usize>| table[0] + table[1] - 2;
        let opponents: Vec<_> = tables.iter().map(opponent).collect();
        assert_eq!(opponents, [0, 1, 3].repeat(30));
        let settled = rated_bots(&[(1500.0, 60.0), (1500.0, 45.0)]);
        assert_eq!(ladder.next_table(&settled, 2), None);
    }

    #[test]
    fn two_bots_take_turns_to_start_and_rest_until_a_new_version() {
        let mut ladder = HostedLadder::default();
        let mut bots = rated_bots(&[(1500.0, 150.0), (1500.0, 150.0)]);
        let tables = tables_until_settled(&mut ladder, &bots);
        assert_eq!(tables.len(), 30);
        assert_eq!(tables.iter().filter(|table| table[0] == 0).count(), 15);
        bots[1].version = 2;
        assert_eq!(tables_until_settled(&mut ladder, &bots).len(), 30);
    }
}
