//! What an organiser can do to a tournament.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::event::{Event, Mark, RULES_VERSION};
use super::fixture::{Fixture, FixtureState};
use super::plan::{Format, Plan};
use super::state::{Phase, Tournament};
use super::{knockout, seeds};
use crate::catalogue::Catalogue;
use crate::lobby::Dismissal;

/// What taking back a withdrawal came to.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reinstatement {
    /// How many forfeited fixtures are to be played after all.
    pub reopened: usize,
    /// The matches that followed from those forfeits, or had a house bot in its seat.
    pub voided: Vec<u64>,
    /// The rounds of a Swiss that were paired without it, and that it cannot have back.
    pub lost_rounds: BTreeSet<u32>,
    /// Whether the tournament goes on, and the entrant is not connected to it.
    pub must_connect: bool,
}

impl Tournament {
    /// Replaces the plan, before the start.
    pub fn edit(&mut self, plan: Plan, catalogue: &Catalogue, now: Instant) -> anyhow::Result<()> {
        ensure!(
            self.phase == Phase::Open,
            "it is no longer open; `tournament clone` makes another that can be changed"
        );
        let rules = plan.rules(catalogue)?;
        let contestants = self
            .entrants
            .iter()
            .filter(|entrant| !plan.baselines.contains(&entrant.name));
        plan.check_size(contestants.count(), rules.seats)?;
        self.rules = Some(rules);
        self.unplayable = None;
        self.record(Event::Edited(plan), now);
        Ok(())
    }

    /// Starts or resumes. `rating` seeds the entrants, and `seed` draws whatever the format draws.
    pub fn start(
        &mut self,
        rating: impl Fn(&Name) -> f64,
        seed: u64,
        now: Instant,
    ) -> anyhow::Result<()> {
        self.rules()?;
        match self.phase {
            Phase::Running if self.plan.round_at_a_time => {
                bail!("it has already started; `tournament next` plays the next round")
            }
            Phase::Running | Phase::Finished => bail!("it has already started"),
            Phase::Cancelled => bail!("it was cancelled; `tournament clone` makes another like it"),
            Phase::Paused => self.record(Event::Resumed, now),
            Phase::Open => self.close_entries(rating, seed, now)?,
        }
        self.tick(now);
        Ok(())
    }

    fn close_entries(
        &mut self,
        rating: impl Fn(&Name) -> f64,
        seed: u64,
        now: Instant,
    ) -> anyhow::Result<()> {
        let mut seeding = self.contestants();
        seeding.retain(|&entrant| {
            !self.entrants[entrant].withdrawn && self.entrants[entrant].house.is_none()
        });
        self.check_start(seeding.len())?;
        let seed = self.plan.seed.unwrap_or(seed);
        if self.plan.seed.is_some() {
            // Ratings move, and the same seed is to give the same tournament.
            seeding.sort_by_cached_key(|&entrant| {
                seeds::draw(seed, self.entrants[entrant].name.as_str())
            });
        } else {
            seeding.sort_by_cached_key(|&entrant| {
                -(rating(&self.entrants[entrant].name) * 1000.0) as i64
            });
        }
        for name in self.plan.baselines.clone() {
            if !self.by_name.contains_key(&name) {
                self.record(Event::Entered { name }, now);
            }
        }
        self.record(
            Event::Started {
                seeding,
                seed,
                rules_version: RULES_VERSION,
            },
            now,
        );
        let connected =
            (0..self.entrants.len()).filter(|&entrant| self.entrants[entrant].is_connected());
        self.record(
            Event::Appeared {
                entrants: connected.collect(),
            },
            now,
        );
        Ok(())
    }

    pub(super) fn check_start(&self, entrants: usize) -> anyhow::Result<()> {
        let advice = if self.plan.hosted {
            "`submission list` shows whose bots are ready".into()
        } else {
            format!(
                "they run the adapter with --tournament {}, or you can `tournament enter` them",
                self.plan.name
            )
        };
        let fewest = if self.plan.fewest_entrants() == 1 {
            "an entrant"
        } else {
            "two entrants"
        };
        ensure!(
            entrants >= self.plan.fewest_entrants(),
            "it needs {fewest}, and has {entrants}; {advice}"
        );
        self.plan.check_size(entrants, self.seats())?;
        self.plan.check_short_table(entrants, self.rules()?)
    }

    pub fn is_open(&self) -> bool {
        self.phase == Phase::Open
    }

    /// Whether its set time has come. If it cannot start then, say why with [`Self::miss_start`].
    pub fn is_due(&self, unix_ms: i64) -> bool {
        self.is_open() && self.plan.start_at_ms.is_some_and(|start| start <= unix_ms)
    }

    /// It stays open, and waits for the organiser.
    pub fn miss_start(&mut self, why: String, now: Instant) {
        self.record(Event::StartMissed { why }, now);
    }

    /// Lets the next round be played, in a tournament that goes a round at a time.
    pub fn release_round(&mut self, now: Instant) -> anyhow::Result<()> {
        ensure!(
            self.plan.round_at_a_time,
            "its rounds wait for nobody; --round-at-a-time makes them wait"
        );
        ensure!(
            self.phase == Phase::Running,
            "it is not running; `tournament status` says where it stands"
        );
        let round = self.held_round().with_context(|| {
            format!(
                "round {} is not over; `tournament status` shows who is playing or absent",
                self.released_round
            )
        })?;
        self.record(Event::RoundReleased { round }, now);
        self.tick(now);
        Ok(())
    }

    /// Running matches finish, and no new one starts.
    pub fn pause(&mut self, now: Instant) -> anyhow::Result<()> {
        ensure!(
            self.phase == Phase::Running,
            "only a running tournament can be paused"
        );
        self.record(Event::Paused, now);
        Ok(())
    }

    /// Ends it for good. Running matches finish, and what was played stays on record.
    pub fn cancel(&mut self, now: Instant) -> anyhow::Result<()> {
        ensure!(!self.is_over(), "it is over already");
        self.record(Event::Cancelled, now);
        self.dismiss_everyone();
        Ok(())
    }

    /// The entrant forfeits all that it has yet to play.
    pub fn withdraw(&mut self, name: &Name, now: Instant) -> anyhow::Result<()> {
        ensure!(
            self.phase != Phase::Cancelled,
            "it was cancelled, so there is nothing to withdraw from"
        );
        let entrant = self.find(name)?;
        self.record(Event::Withdrawn { entrant }, now);
        self.dismiss(entrant, Dismissal::Withdrawn);
        self.tick(now);
        Ok(())
    }

    /// Strikes a match out, to be played again. Returns it with all that had followed from it.
    pub fn void(&mut self, id: u64, now: Instant) -> anyhow::Result<Vec<u64>> {
        ensure!(
            self.phase != Phase::Cancelled,
            "it was cancelled, so nothing in it is played again"
        );
        let fixture = self
            .fixtures
            .iter()
            .position(|fixture| fixture.played_as() == Some(id));
        let fixture = fixture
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
        for (index, fixture) in self
            .fixtures
            .iter()
            .enumerate()
            .filter(|(_, fixture)| is_forfeit(fixture))
        {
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
        // A Swiss that ended for want of players has rounds left. They have gone home, so it waits
        // for `start`.
        if self.phase == Phase::Finished
            && self.plan.format == Format::Swiss
            && !self.next_matchups(now).is_empty()
        {
            self.unfreeze(now);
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
            knockout::dependents(self.field(), fixture)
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
        self.unfreeze(now);
        let cancelled = self.dependents(fixture);
        let matches: Vec<_> = [fixture]
            .iter()
            .chain(&cancelled)
            .filter_map(|&fixture| self.fixtures[fixture].played_as())
            .collect();
        self.record(
            Event::Voided {
                fixture,
                cancelled,
                matches: matches.clone(),
            },
            now,
        );
        matches
    }

    fn unfreeze(&mut self, now: Instant) {
        if self.frozen.is_some() {
            self.record(Event::Unfrozen, now);
        }
    }

    fn find(&self, name: &Name) -> anyhow::Result<usize> {
        self.by_name
            .get(name)
            .copied()
            .with_context(|| format!("{name} has not entered; `tournament status` lists who has"))
    }
}
