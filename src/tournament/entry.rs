//! Entering a tournament: by connecting, or by the organiser's order.

use std::collections::HashSet;
use std::time::Instant;

use anyhow::{bail, ensure};
use matchline_protocol::Name;

use super::event::{Event, Matchup};
use super::plan::Format;
use super::state::{Phase, Tournament};
use super::{gauntlet, round_robin, swiss};

impl Tournament {
    /// Enters all of the names or none. Returns those that were not in it already.
    pub fn enter(&mut self, names: &[Name], now: Instant) -> anyhow::Result<Vec<Name>> {
        ensure!(
            !self.is_over(),
            "{} is over; `tournament clone` makes another like it",
            self.plan.name
        );
        let newcomers = self.check_entries(names)?;
        for name in &newcomers {
            let event = if self.phase == Phase::Open {
                Event::Entered { name: name.clone() }
            } else {
                Event::EnteredLate {
                    name: name.clone(),
                    matchups: self.late_matchups(name),
                }
            };
            self.record(event, now);
        }
        Ok(newcomers)
    }

    /// Returns the names that are not in it already, if all of those can be entered.
    pub(super) fn check_entries(&self, names: &[Name]) -> anyhow::Result<Vec<Name>> {
        let mut entered = self.entered_names();
        let mut newcomers = Vec::new();
        for name in names {
            if let Some(objection) = self.rules()?.game.objection_to(name.as_str()) {
                bail!(objection);
            }
            if entered.insert(name) {
                newcomers.push(name.clone());
                self.plan
                    .check_size(self.contestant_count() + newcomers.len(), self.seats())?;
            }
        }
        if self.phase != Phase::Open && !newcomers.is_empty() {
            self.check_late_entry()?;
        }
        Ok(newcomers)
    }

    /// Enters a name that connects without having been entered.
    pub(super) fn enter_on_arrival(&mut self, name: &Name, now: Instant) -> anyhow::Result<()> {
        let tournament = &self.plan.name;
        ensure!(self.phase != Phase::Cancelled, "{tournament} was cancelled");
        ensure!(
            self.phase != Phase::Finished,
            "{tournament} is finished, and {name} was not in it"
        );
        ensure!(
            self.phase == Phase::Open,
            "{tournament} has started without {name}; check the name, or ask the organiser"
        );
        if !self.plan.baselines.contains(name) {
            self.plan
                .check_size(self.contestant_count() + 1, self.seats())?;
        }
        self.record(Event::Entered { name: name.clone() }, now);
        Ok(())
    }

    /// The names with which a clone of this tournament begins.
    pub fn remaining_entrants(&self) -> Vec<Name> {
        let mut contestants = self.contestants();
        contestants.sort_unstable();
        let entrants = contestants
            .into_iter()
            .map(|entrant| &self.entrants[entrant]);
        entrants
            .filter(|entrant| !entrant.withdrawn)
            .map(|entrant| entrant.name.clone())
            .collect()
    }

    pub fn is_withdrawn(&self, name: &Name) -> bool {
        let entrant = self.by_name.get(name);
        entrant.is_some_and(|&entrant| self.entrants[entrant].withdrawn)
    }

    /// Whether it is one of [`Self::remaining_entrants`], as far as an open tournament goes.
    pub(super) fn is_remaining(&self, name: &Name) -> bool {
        let entrant = self.by_name.get(name);
        entrant.is_some_and(|&entrant| !self.entrants[entrant].withdrawn)
    }

    pub fn contestant_count(&self) -> usize {
        if self.seeding.is_empty() {
            let has_number = |name: &&Name| self.by_name.contains_key(name);
            let baselines = self.plan.baselines.iter().filter(has_number);
            self.entrants.len() - baselines.count()
        } else {
            self.seeding.len()
        }
    }

    /// An entrant who was withdrawn before the start no longer counts as entered after it.
    fn entered_names(&self) -> HashSet<&Name> {
        let mut names: HashSet<_> = self.plan.baselines.iter().collect();
        if self.phase == Phase::Open {
            names.extend(self.by_name.keys());
        } else {
            let seeding = self.seeding.iter();
            names.extend(seeding.map(|&entrant| &self.entrants[entrant].name));
        }
        names
    }

    pub(super) fn check_late_entry(&self) -> anyhow::Result<()> {
        match self.plan.format {
            Format::RoundRobin | Format::Gauntlet => {}
            Format::Swiss | Format::SwissTables => ensure!(
                self.last_round < self.plan.rounds_for(self.starter_count),
                "its last round is paired, so a late entrant would play nothing"
            ),
            Format::Knockout | Format::Tables => {
                bail!(
                    "its draw is made; only a round robin, a Swiss or a gauntlet takes late entries"
                )
            }
        }
        Ok(())
    }

    fn late_matchups(&self, name: &Name) -> Vec<Matchup> {
        let earlier_number = self.by_name.get(name).copied();
        let newcomer = earlier_number.unwrap_or(self.entrants.len());
        match self.plan.format {
            // Until the first fixtures are scheduled, a late entrant needs none of its own.
            _ if self.fixtures.is_empty() => Vec::new(),
            Format::RoundRobin => round_robin::schedule_newcomer(self.view(), newcomer),
            Format::Gauntlet => {
                gauntlet::schedule_one(self.view(), newcomer, self.seeding.len(), &self.baselines())
            }
            Format::Swiss | Format::SwissTables => swiss::missed_rounds(self.view(), newcomer),
            Format::Knockout | Format::Tables => Vec::new(),
        }
    }

    /// The baselines' numbers as entrants. Every baseline has one from the start on.
    pub(super) fn baselines(&self) -> Vec<usize> {
        self.plan
            .baselines
            .iter()
            .filter_map(|name| self.by_name.get(name).copied())
            .collect()
    }
}
