//! Starts a tournament, with the ratings and the hosted versions of that moment.

use std::time::Instant;

use matchline_protocol::Name;

use super::state::Coordinator;
use crate::secret::fresh_seed;
use crate::tournament::Tournament;

#[derive(Debug, PartialEq)]
pub enum StartOutcome {
    Started,
    /// The tournament is hosted, and its deadline lies ahead or a version that met it is still
    /// being built.
    AwaitsVersions,
}

impl Coordinator {
    /// Starts a tournament, or resumes one that is paused.
    pub fn start_tournament(
        &self,
        tournament: &mut Tournament,
        now: Instant,
    ) -> anyhow::Result<StartOutcome> {
        if tournament.plan.hosted && tournament.is_open() {
            let Some(field) = self.eligible_bots(&tournament.plan) else {
                return Ok(StartOutcome::AwaitsVersions);
            };
            tournament.enter_hosted_bots(&field, now)?;
        }
        let game = tournament.plan.game.clone();
        let rating = |name: &Name| self.state().accounts.rating(name, &game).rating;
        tournament.start(rating, fresh_seed(), now)?;
        Ok(StartOutcome::Started)
    }
}
