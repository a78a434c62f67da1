//! Says which results an order would strike out, before it is given.

use std::collections::BTreeSet;

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::event::Mark;
use super::state::Tournament;

/// An order that may strike out results.
#[derive(Clone, Serialize, Deserialize)]
pub enum Reopening {
    Void(u64),
    VoidSetAside,
    Reinstate(Name),
    Extend { name: Name, until_ms: i64 },
}

/// A result that an order would strike out.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct StruckMatch {
    /// `None` for a walkover.
    pub id: Option<u64>,
    pub round: u32,
    /// Each player, with its score from 0 to 1. Empty if the fixture is set aside.
    pub scores: Vec<(Name, f64)>,
}

impl Tournament {
    /// The results that an order would strike out, the walkovers first. Fails if the order would.
    pub fn preview(&self, reopening: &Reopening) -> anyhow::Result<Vec<StruckMatch>> {
        let own = match reopening {
            Reopening::Void(id) => vec![self.check_void(*id)?],
            Reopening::VoidSetAside => self.check_void_of_set_aside()?,
            Reopening::Reinstate(name) => self.check_reinstatement(name)?,
            Reopening::Extend { name, until_ms } => self.check_extension(name, *until_ms)?,
        };
        let mut fixtures = BTreeSet::from_iter(own.iter().copied());
        fixtures.extend(own.iter().flat_map(|&fixture| self.dependents(fixture)));
        let mut struck: Vec<_> = fixtures
            .into_iter()
            .filter_map(|fixture| self.result_of(fixture))
            .collect();
        struck.sort_by_key(|struck| struck.id);
        Ok(struck)
    }

    /// `None` if nobody who is ranked would lose a result by the fixture's reopening.
    fn result_of(&self, index: usize) -> Option<StruckMatch> {
        let fixture = &self.fixtures[index];
        let id = self.match_of(index);
        let is_walkover =
            |(player, mark): (usize, &Mark)| *mark == Mark::Walkover && !self.is_baseline(player);
        let has_walkover = !self.is_bye(&fixture.matchup) && fixture.marks().any(is_walkover);
        (id.is_some() || has_walkover).then(|| StruckMatch {
            id,
            round: fixture.matchup.round,
            scores: self.scores_in(fixture),
        })
    }
}
