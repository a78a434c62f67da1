//! Undoes results on the organiser's order: voids a match, or takes back an entrant's forfeits.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Context, ensure};
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::event::{Event, Mark};
use super::fixture::{Fixture, FixtureState};
use super::knockout;
use super::plan::Format;
use super::state::{Phase, Tournament};

/// The effects of taking back a withdrawal.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reinstatement {
    /// How many forfeited fixtures are to be played after all.
    pub reopened: usize,
    /// The matches that followed from those forfeits, or had a house bot in the entrant's seat.
    pub voided: Vec<u64>,
    /// The rounds of a Swiss that were paired without the entrant, and cannot be played again.
    pub lost_rounds: BTreeSet<u32>,
    /// Whether the tournament goes on, and the entrant is not connected to it.
    pub must_connect: bool,
}

impl Tournament {
    /// Voids a match, so that its fixture is played again. Returns its number, and those of the
    /// matches that had followed from it and are voided too.
    pub fn void(&mut self, id: u64, now: Instant) -> anyhow::Result<Vec<u64>> {
        ensure!(
            self.phase != Phase::Cancelled,
            "it was cancelled, so nothing in it is played again"
        );
        let mut fixtures = self.fixtures.iter();
        let fixture = fixtures
            .position(|fixture| fixture.played_as() == Some(id))
            .with_context(|| format!("match {id} is not a finished match that counts in it"))?;
        self.check_reopening(fixture)?;
        let matches = self.reopen(fixture, now);
        self.tick(now);
        Ok(matches)
    }

    /// Takes back a withdrawal, and has the entrant's forfeits played after all.
    pub fn reinstate(&mut self, name: &Name, now: Instant) -> anyhow::Result<Reinstatement> {
        ensure!(
            self.phase != Phase::Cancelled,
            "it was cancelled, so nothing in it is played again"
        );
        let entrant = self.find(name)?;
        let has_place = self.phase == Phase::Open
            || self.seeding.contains(&entrant)
            || self.is_baseline(entrant);
        ensure!(
            has_place,
            "it started without {name}; `tournament enter` makes a late entry"
        );
        let is_forfeit = |fixture: &Fixture| {
            fixture
                .marks()
                .any(|mark| mark == (entrant, &Mark::Forfeit))
        };
        let mut reinstatement = Reinstatement::default();
        let mut forfeits = Vec::new();
        for (index, fixture) in self.fixtures.iter().enumerate() {
            if !is_forfeit(fixture) {
                continue;
            }
            if fixture.matchup.sits_out {
                reinstatement.lost_rounds.insert(fixture.matchup.round);
            } else {
                self.check_reopening(index)?;
                forfeits.push(index);
            }
        }
        for fixture in forfeits {
            // Reopening an earlier one may have cancelled it.
            if is_forfeit(&self.fixtures[fixture]) {
                reinstatement.voided.extend(self.reopen(fixture, now));
                reinstatement.reopened += 1;
            }
        }
        self.record(Event::Reinstated { entrant }, now);
        // A Swiss that ended for lack of players may have rounds left now. Its players have
        // disconnected and would forfeit, so it is paused until `start`.
        if self.phase == Phase::Finished
            && self.plan.format == Format::Swiss
            && !self.next_matchups(now).is_empty()
        {
            self.record(Event::Paused, now);
        }
        self.tick(now);
        reinstatement.must_connect = !self.is_over()
            && !self.plan.hosted
            && !self.entrants[entrant].is_connected()
            && self.entrants[entrant].house.is_none();
        Ok(reinstatement)
    }

    fn dependents(&self, fixture: usize) -> Vec<usize> {
        if self.plan.format == Format::Knockout {
            knockout::dependents(self.view(), fixture)
        } else {
            Vec::new()
        }
    }

    fn check_reopening(&self, fixture: usize) -> anyhow::Result<()> {
        let is_playing =
            |&dependent: &usize| self.fixtures[dependent].state == FixtureState::Playing;
        ensure!(
            !self.dependents(fixture).iter().any(is_playing),
            "a match that follows from it is being played; pause, wait for that one to end, and \
             try again"
        );
        Ok(())
    }

    /// Returns the matches that this voids.
    fn reopen(&mut self, fixture: usize, now: Instant) -> Vec<u64> {
        // `Voided` would unfreeze it too, but the fixtures which that adds may be dependents.
        self.unfreeze(now);
        let cancelled = self.dependents(fixture);
        let matches: Vec<_> = [fixture]
            .iter()
            .chain(&cancelled)
            .filter_map(|&fixture| self.fixtures[fixture].played_as())
            .collect();
        let voided = Event::Voided {
            fixture,
            cancelled,
            matches: matches.clone(),
        };
        self.record(voided, now);
        matches
    }
}
