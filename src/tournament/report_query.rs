//! Which part of a tournament a report gives.

use std::ops::Range;

use matchline_protocol::Name;
use serde::Deserialize;

use super::results::BracketPlace;

const MOST_FIXTURES_IN_A_PAGE: usize = 1000;

#[derive(Debug, Default, Deserialize)]
pub struct ReportQuery {
    /// With `limit`, a page of the fixtures.
    #[serde(default)]
    pub from: usize,
    pub limit: Option<usize>,
    pub first_round: Option<u32>,
    pub last_round: Option<u32>,
    pub player: Option<Name>,
    /// Holds back the results of this match and of those that began after it.
    pub before: Option<u64>,
    /// With `standings_limit`, a page of the standings. Without a limit, it has all that follow.
    #[serde(default)]
    pub standings_from: usize,
    pub standings_limit: Option<usize>,
    /// Narrows a bracket to this many rounds of its `bracket_part`.
    pub bracket_rounds: Option<u32>,
    #[serde(default)]
    pub bracket_part: BracketPart,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BracketPart {
    /// The ties that lead to the final.
    #[default]
    Final,
    /// The part that begins with the first tie that is not decided, as far as the final allows.
    Next,
}

impl ReportQuery {
    pub(super) fn limit(&self) -> usize {
        let asked = self.limit.unwrap_or(MOST_FIXTURES_IN_A_PAGE);
        asked.clamp(1, MOST_FIXTURES_IN_A_PAGE)
    }

    pub(super) fn keeps_round(&self, round: u32) -> bool {
        self.first_round.is_none_or(|first| round >= first)
            && self.last_round.is_none_or(|last| round <= last)
    }

    /// A page that would begin past the last of the `rows` begins with that one.
    pub(super) fn standings_range(&self, rows: usize) -> Range<usize> {
        let start = self.standings_from.min(rows.saturating_sub(1));
        start..start + self.standings_limit.unwrap_or(rows).min(rows - start)
    }

    /// `places` is a whole bracket, round by round.
    pub(super) fn ties_of<'a>(&self, places: &'a [BracketPlace]) -> Vec<&'a BracketPlace> {
        let (Some(rounds), Some(last)) = (self.bracket_rounds, places.last()) else {
            return places.iter().collect();
        };
        let is_next =
            |place: &&BracketPlace| self.bracket_part == BracketPart::Next && !place.is_decided;
        let chosen = places.iter().find(is_next).unwrap_or(last);
        let top_round = chosen.round.saturating_add(rounds.saturating_sub(1));
        let top_round = top_round.min(last.round);
        let top_table = chosen.table >> (top_round - chosen.round);
        let leads_to_top = |place: &&BracketPlace| {
            let below = top_round.checked_sub(place.round);
            below.is_some_and(|below| below < rounds && place.table >> below == top_table)
        };
        places.iter().filter(leads_to_top).collect()
    }
}
