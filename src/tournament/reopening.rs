//! Undoes results on the organiser's order: voids a match, takes back an entrant's forfeits, or
//! lets an entrant play with a later version.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::event::{Event, Extension, ExtensionState, Mark};
use super::fixture::{Fixture, FixtureState};
use super::knockout;
use super::plan::Format;
use super::state::{Phase, Tournament};

/// The effects of letting an entrant play its fixtures again.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reinstatement {
    /// How many of its decided fixtures are open again.
    pub reopened: usize,
    /// The matches of those fixtures, and the matches that followed from them.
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
        let fixture = self.check_void(id)?;
        let matches = self.reopen(fixture, now);
        self.tick(now);
        Ok(matches)
    }

    /// As [`Self::void`], for every match that had its fixture set aside.
    pub fn void_set_aside(&mut self, now: Instant) -> anyhow::Result<Vec<u64>> {
        let fixtures = self.check_void_of_set_aside()?;
        let (_, matches) = self.reopen_all(fixtures, now);
        self.tick(now);
        Ok(matches)
    }

    /// Takes back a withdrawal, and has the entrant's forfeits played after all.
    pub fn reinstate(&mut self, name: &Name, now: Instant) -> anyhow::Result<Reinstatement> {
        let forfeits = self.check_reinstatement(name)?;
        let entrant = self.find(name)?;
        let mut reinstatement = self.reopen_for(entrant, forfeits, now);
        // A Swiss that ended for lack of players may have rounds left now. Its players have
        // disconnected and would forfeit, so it is paused until `start`.
        if self.phase == Phase::Finished
            && self.plan.format.is_swiss()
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

    /// Gives one player a deadline of its own, and enters it if need be. All its fixtures wait for
    /// that, and are then played with its latest version. Before the start, a time that gives
    /// nothing takes the extension back.
    pub fn extend(
        &mut self,
        name: &Name,
        until_ms: i64,
        now: Instant,
    ) -> anyhow::Result<Reinstatement> {
        let fixtures = self.check_extension(name, until_ms)?;
        if !self.is_after_own_deadline(until_ms) {
            self.record(Event::ExtensionEnded { name: name.clone() }, now);
            return Ok(Reinstatement::default());
        }
        let was_finished = self.phase == Phase::Finished;
        if was_finished {
            self.record(Event::Paused, now);
        }
        let extension = Extension {
            name: name.clone(),
            until_ms,
            state: ExtensionState::Open,
        };
        self.record(Event::Extended(extension), now);
        // Before the start it is not entered, since a first entry would keep all the others out.
        if !self.is_open() {
            self.enter(std::slice::from_ref(name), now)?;
        }
        let reinstatement = match self.by_name.get(name) {
            Some(&entrant) => self.reopen_for(entrant, fixtures, now),
            None => Reinstatement::default(),
        };
        // Hosted bots need not connect again.
        if was_finished {
            self.record(Event::Resumed, now);
        }
        self.tick(now);
        Ok(reinstatement)
    }

    /// Returns the match's fixture.
    pub(super) fn check_void(&self, id: u64) -> anyhow::Result<usize> {
        self.check_not_cancelled()?;
        let fixture = (0..self.fixtures.len())
            .find(|&fixture| self.match_of(fixture) == Some(id))
            .with_context(|| format!("match {id} is not a finished match that counts in it"))?;
        self.check_reopening(fixture)?;
        Ok(fixture)
    }

    /// Returns the fixtures that are set aside.
    pub(super) fn check_void_of_set_aside(&self) -> anyhow::Result<Vec<usize>> {
        self.check_not_cancelled()?;
        ensure!(!self.set_aside.is_empty(), "no fixture is set aside");
        let checked = |&fixture: &usize| self.check_reopening(fixture).map(|()| fixture);
        self.set_aside.keys().map(checked).collect()
    }

    /// Returns the entrant's forfeits.
    pub(super) fn check_reinstatement(&self, name: &Name) -> anyhow::Result<Vec<usize>> {
        self.check_not_cancelled()?;
        let entrant = self.find(name)?;
        let has_place =
            self.is_open() || self.seeding.contains(&entrant) || self.is_baseline(entrant);
        if !has_place {
            let advice = if self.is_over() || self.check_late_entry().is_err() {
                "it takes no late entry"
            } else {
                "`tournament enter` makes a late entry"
            };
            bail!("it started without {name}; {advice}");
        }
        let needs_version =
            self.plan.hosted && !self.is_open() && self.entrants[entrant].house.is_none();
        ensure!(
            !needs_version || self.versions.contains_key(name) || self.has_extension(name),
            "{name} has no version in it, and would forfeit again; `tournament extend {} {name} \
             TIME` lets the latest one as of TIME play",
            self.plan.name
        );
        self.fixtures_to_reopen(entrant, |fixture| {
            fixture
                .marks()
                .any(|mark| mark == (entrant, &Mark::Forfeit))
        })
    }

    /// Returns the player's fixtures that are no longer open.
    pub(super) fn check_extension(&self, name: &Name, until_ms: i64) -> anyhow::Result<Vec<usize>> {
        self.check_not_cancelled()?;
        self.rules()?;
        ensure!(
            self.plan.hosted,
            "only a --hosted tournament has a deadline to extend"
        );
        ensure!(
            !self.plan.baselines.contains(name),
            "{name} is a baseline; `tournament clone` can take its new version"
        );
        ensure!(
            self.is_after_own_deadline(until_ms) || (self.is_open() && self.has_extension(name)),
            "that is not after the tournament's own deadline; give a later time"
        );
        if !self.check_entries(std::slice::from_ref(name))?.is_empty() {
            return Ok(Vec::new());
        }
        let entrant = self.find(name)?;
        let is_playing = |&fixture: &usize| self.fixtures[fixture].state == FixtureState::Playing;
        ensure!(
            !self.entrants[entrant].open.iter().any(is_playing),
            "a match of {name}'s is being played; pause, wait for it to end, and try again"
        );
        let fixtures = self.fixtures_to_reopen(entrant, |fixture| {
            fixture.is_decided() || fixture.state == FixtureState::SetAside
        })?;
        let is_fully_paired = self.phase == Phase::Finished
            || (self.plan.format.is_swiss()
                && !self.is_open()
                && self.last_round >= self.plan.rounds_for(self.starter_count));
        ensure!(
            !is_fully_paired || !fixtures.is_empty() || !self.entrants[entrant].open.is_empty(),
            "all its rounds were paired without {name}; `tournament clone` with a later \
             --deadline makes another"
        );
        Ok(fixtures)
    }

    fn is_after_own_deadline(&self, unix_ms: i64) -> bool {
        self.own_deadline_ms()
            .is_none_or(|deadline_ms| deadline_ms < unix_ms)
    }

    pub(super) fn check_not_cancelled(&self) -> anyhow::Result<()> {
        ensure!(
            self.phase != Phase::Cancelled,
            "it was cancelled, so nothing in it is played again"
        );
        Ok(())
    }

    /// The entrant's fixtures that are wanted, without the rounds that it sat out.
    fn fixtures_to_reopen(
        &self,
        entrant: usize,
        is_wanted: impl Fn(&Fixture) -> bool,
    ) -> anyhow::Result<Vec<usize>> {
        let mut fixtures = Vec::new();
        for (index, fixture) in self.fixtures.iter().enumerate() {
            if fixture.matchup.players.contains(&entrant)
                && !fixture.matchup.sits_out
                && is_wanted(fixture)
            {
                self.check_reopening(index)?;
                fixtures.push(index);
            }
        }
        Ok(fixtures)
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

    pub(super) fn dependents(&self, fixture: usize) -> Vec<usize> {
        if self.plan.format == Format::Knockout {
            knockout::dependents(self.view(), fixture)
        } else {
            Vec::new()
        }
    }

    /// The match that decided a fixture, or that had it set aside.
    pub(super) fn match_of(&self, fixture: usize) -> Option<u64> {
        let aborted = self.set_aside.get(&fixture).map(|set_aside| set_aside.id);
        self.fixtures[fixture].played_as().or(aborted)
    }

    /// Reopens some of an entrant's fixtures, and takes back any withdrawal.
    fn reopen_for(&mut self, entrant: usize, fixtures: Vec<usize>, now: Instant) -> Reinstatement {
        let matchups = self.fixtures.iter().map(|fixture| &fixture.matchup);
        let sat_out = matchups.filter(|matchup| matchup.sits_out && matchup.players == [entrant]);
        let lost_rounds = sat_out.map(|matchup| matchup.round).collect();
        let (reopened, voided) = self.reopen_all(fixtures, now);
        self.record(Event::Reinstated { entrant }, now);
        Reinstatement {
            reopened,
            voided,
            lost_rounds,
            must_connect: false,
        }
    }

    /// Returns how many are open again, and the matches that this voids.
    fn reopen_all(&mut self, fixtures: Vec<usize>, now: Instant) -> (usize, Vec<u64>) {
        let (mut reopened, mut voided) = (0, Vec::new());
        for fixture in fixtures {
            // Reopening an earlier one may have cancelled it.
            if self.fixtures[fixture].state != FixtureState::Cancelled {
                voided.extend(self.reopen(fixture, now));
                reopened += 1;
            }
        }
        (reopened, voided)
    }

    /// Returns the matches that this voids.
    fn reopen(&mut self, fixture: usize, now: Instant) -> Vec<u64> {
        // `Voided` would unfreeze it too, but the fixtures which that adds may be dependents.
        self.unfreeze(now);
        let cancelled = self.dependents(fixture);
        let matches: Vec<_> = [fixture]
            .iter()
            .chain(&cancelled)
            .filter_map(|&fixture| self.match_of(fixture))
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
