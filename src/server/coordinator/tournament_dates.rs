//! Starts a tournament, and keeps its deadlines and its seal. These steps need ratings, versions
//! and deals from the rest of the server.

use std::time::Instant;

use matchline_protocol::Name;

use super::state::Coordinator;
use crate::secret::fresh_seed;
use crate::server::hosting::NoField;
use crate::tournament::{Plan, Tournament};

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
        let seed = match tournament.plan.seed {
            Some(chosen) => self.dealer.lock().disguise(chosen),
            None => fresh_seed(),
        };
        if tournament.plan.hosted && tournament.is_open() {
            let wants = |name: &Name, is_baseline| tournament.starts_with_bot_of(name, is_baseline);
            let field = match self.eligible_bots(&tournament.plan, wants) {
                Ok(field) => field,
                Err(NoField::DeadlineAhead) => return Ok(StartOutcome::AwaitsVersions),
                Err(NoField::Building(names)) => {
                    tournament.awaited_builds = names;
                    return Ok(StartOutcome::AwaitsVersions);
                }
                Err(discarded @ NoField::Discarded(_)) => return Err(discarded.into()),
            };
            tournament.awaited_builds.clear();
            tournament.enter_hosted_bots(&field, now)?;
            let unix_ms = jiff::Timestamp::now().as_millisecond();
            tournament.deal(&mut self.dealer.lock(), seed, &field, unix_ms, now);
        }
        let game = tournament.plan.game.clone();
        let rating = |name: &Name| self.state().accounts.rating(name, &game).rating;
        tournament.start(rating, seed, now)?;
        Ok(StartOutcome::Started)
    }

    /// Does what has fallen due by the calendar. Call it only while the server takes hand-ins.
    pub(super) fn keep_dates(&self, tournament: &mut Tournament, unix_ms: i64, now: Instant) {
        tournament.awaited_builds.clear();
        tournament.pass_deadlines(unix_ms, now);
        if tournament.is_due(unix_ms)
            && let Err(why) = self.start_tournament(tournament, now)
        {
            tournament.miss_start(why.to_string(), now);
        }
        tournament.unseal_if_due(&mut self.dealer.lock(), unix_ms, now);
        let eligible_under =
            |plan: &Plan, holder: &Name| self.eligible_bots(plan, |name, _| name == holder).ok();
        tournament.end_extensions(eligible_under, now);
    }

    /// Whether a match's tournament shows nothing of its matches but their results at present.
    pub fn is_sealed(&self, tournament: Option<&Name>) -> bool {
        let handle = tournament.and_then(|name| self.tournament(name).ok());
        handle.is_some_and(|handle| handle.headline().sealed)
    }
}
