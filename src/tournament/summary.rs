//! What a server needs of a tournament that is at rest, so that it need not replay its events.

use serde::{Deserialize, Serialize};

use super::event::Deals;
use super::fixture::FixtureState;
use super::progress::Headline;
use super::state::Tournament;

/// Databases hold this as JSON, but only in place of a replay: one that cannot be read is made
/// again. A migration must delete them all if the same events would give another.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub headline: Headline,
    pub rules_digest: Option<String>,
    pub(super) deals: Option<Deals>,
}

impl Tournament {
    /// Whether only an order can change it: it is over, and has no match running and no seal.
    pub fn is_at_rest(&self) -> bool {
        let is_playing = |&fixture: &usize| self.fixtures[fixture].state == FixtureState::Playing;
        self.is_over() && !self.needs_ticks() && !self.open_fixtures.iter().any(is_playing)
    }

    pub fn summary(&self) -> Summary {
        Summary {
            headline: self.headline(),
            rules_digest: self.rules_digest.clone(),
            deals: self.deals,
        }
    }

    /// Its entrants and fixtures, by whose number a copy or a ranking takes its time.
    pub fn size(&self) -> usize {
        self.entrants.len() + self.fixtures.len()
    }
}
