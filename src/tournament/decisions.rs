//! The organiser decides a fixture that was set aside.

use std::time::Instant;

use anyhow::{Context, ensure};
use matchline_protocol::Name;

use super::event::{Event, SetAside, marks_of};
use super::fixture::Fixture;
use super::standings::SideAverages;
use super::state::Tournament;
use crate::games::Outcome;
use crate::report::list;

impl Tournament {
    pub fn set_aside(&self) -> impl Iterator<Item = &SetAside> {
        self.set_aside.values()
    }

    /// The aborted matches whose fixtures the organiser has decided, each with its players' scores.
    pub fn decisions(&self) -> Vec<(u64, Vec<(Name, f64)>)> {
        let decision = |fixture: &Fixture| {
            let id = fixture
                .played_as()
                .filter(|id| self.decided_by_organiser.contains(id))?;
            Some((id, self.scores_in(fixture)))
        };
        self.fixtures.iter().filter_map(decision).collect()
    }

    /// Decides the fixture whose match `id` was aborted. The `losers` lose, and the other players
    /// share the first place.
    pub fn decide_set_aside(
        &mut self,
        id: u64,
        losers: &[Name],
        now: Instant,
    ) -> anyhow::Result<()> {
        self.check_not_cancelled()?;
        let SetAside {
            fixture, players, ..
        } = self
            .set_aside()
            .find(|set_aside| set_aside.id == id)
            .with_context(|| {
                format!("match {id} is not set aside; `tournament status` lists those that are")
            })?;
        for loser in losers {
            ensure!(
                players.contains(loser),
                "{loser} did not play in match {id}; its players are {}",
                list(players)
            );
        }
        let scores: Vec<_> = players
            .iter()
            .map(|player| !losers.contains(player))
            .collect();
        ensure!(
            scores.contains(&true),
            "not every player can lose; for a level result, give --draw"
        );
        let mut outcome = Outcome::ranked("", String::new(), &scores);
        // Where points are relative to a side's average, these matches are a side of their own.
        if SideAverages::of(self.view()).applies() {
            for placing in &mut outcome.placings {
                placing.side = Some("decided".into());
            }
        }
        let decided = Event::Decided {
            fixture: *fixture,
            id,
            marks: marks_of(players, &outcome),
        };
        self.record(decided, now);
        self.tick(now);
        Ok(())
    }
}
