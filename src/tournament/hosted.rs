//! A tournament of bots that were handed in. Nobody is waited for, a bot may play many matches at
//! once, and a match starts when the server has slots for it.

use std::time::Instant;

use anyhow::ensure;
use matchline_protocol::Name;

use super::event::Event;
use super::fixture::FixtureState;
use super::plan::{Plan, house_level};
use super::state::Tournament;

/// The bots that could play, as of one moment.
pub struct HostedField {
    pub as_of_ms: i64,
    /// In alphabetical order.
    pub bots: Vec<HostedEntry>,
}

pub struct HostedEntry {
    pub name: Name,
    pub version: u32,
    /// Such a bot plays only where the organiser names it.
    pub is_baseline: bool,
}

#[derive(Debug, PartialEq)]
pub struct SlotsWanted {
    pub for_next_match: usize,
    /// For all the fixtures that are scheduled and not decided.
    pub in_all: usize,
}

impl Tournament {
    /// Call it right before the start. Unless the organiser has entered anyone, it enters all the
    /// bots.
    pub fn take_field(&mut self, field: &HostedField, now: Instant) -> anyhow::Result<()> {
        for baseline in self
            .plan
            .baselines
            .iter()
            .filter(|name| house_level(name).is_none())
        {
            let has_bot = field.bots.iter().any(|bot| bot.name == *baseline);
            ensure!(
                has_bot,
                "the baseline {baseline} has no ready version; `submission add --baseline` hands \
                 one in"
            );
        }
        let mut names = self.standing_entries();
        if self.contestant_count() == 0 {
            let is_contestant =
                |bot: &&HostedEntry| !bot.is_baseline && !self.plan.baselines.contains(&bot.name);
            names = field
                .bots
                .iter()
                .filter(is_contestant)
                .map(|bot| bot.name.clone())
                .collect();
        }
        self.check_start(names.len())?;
        self.enter(&names, now)?;
        names.extend(self.plan.baselines.clone());
        self.pin(&names, field, now);
        Ok(())
    }

    /// Fixes the versions of those of `names` who have one in the field, and none in the tournament
    /// yet.
    pub fn pin(&mut self, names: &[Name], field: &HostedField, now: Instant) {
        let is_new = |bot: &&HostedEntry| {
            names.contains(&bot.name) && !self.versions.contains_key(&bot.name)
        };
        let versions = field
            .bots
            .iter()
            .filter(is_new)
            .map(|bot| (bot.name.clone(), bot.version))
            .collect();
        self.record(
            Event::Pinned {
                as_of_ms: field.as_of_ms,
                versions,
            },
            now,
        );
    }

    /// A plan under which the same versions play. The deadline alone would let in one that was
    /// still being built.
    pub fn plan_for_clone(&self, name: Name) -> Plan {
        let mut plan = Plan {
            name,
            start_at_ms: None,
            ..self.plan.clone()
        };
        if let Some(as_of_ms) = self.versions_as_of_ms {
            plan.deadline_ms = Some(as_of_ms);
            let names = self.entrants.iter().map(|entrant| &entrant.name);
            plan.kept_versions = names
                .map(|name| (name.clone(), self.versions.get(name).copied()))
                .collect();
        }
        plan
    }

    pub(super) fn can_be_hosted(&self, entrant: usize) -> bool {
        let entrant = &self.entrants[entrant];
        !entrant.withdrawn && (entrant.house.is_some() || self.versions.contains_key(&entrant.name))
    }

    /// Settles at once the byes, and the fixtures that lack a bot.
    pub(super) fn settle_hosted(&mut self, now: Instant) {
        let is_here: Vec<_> = (0..self.entrants.len())
            .map(|entrant| self.can_be_hosted(entrant))
            .collect();
        let is_news = |&entrant: &usize| {
            !self.entrants[entrant].has_appeared || self.entrants[entrant].is_missing
        };
        let entrants: Vec<_> = (0..self.entrants.len())
            .filter(|&entrant| is_here[entrant])
            .filter(is_news)
            .collect();
        if !entrants.is_empty() {
            self.record(Event::Appeared { entrants }, now);
        }
        let is_short = |&fixture: &usize| {
            self.players(fixture).len() == 1
                || self.players(fixture).iter().any(|&player| !is_here[player])
        };
        let short: Vec<_> = self.pending_fixtures().filter(is_short).collect();
        for fixture in short {
            let is_held_bye =
                self.is_bye(&self.fixtures[fixture].matchup) && !self.is_released(fixture);
            if self.hosted_table(fixture).is_none() && !is_held_bye {
                let absent: Vec<_> = self
                    .players(fixture)
                    .iter()
                    .copied()
                    .filter(|&player| !is_here[player])
                    .collect();
                self.forfeit(fixture, &absent, now);
            }
        }
    }

    /// `None` unless a hosted match could start now.
    pub fn slots_wanted(&self) -> Option<SlotsWanted> {
        let (_, table) = self.next_hosted_match()?;
        let for_next_match = self.hosted_count(&table);
        Some(SlotsWanted {
            for_next_match,
            in_all: for_next_match * self.open_fixtures.len(),
        })
    }

    /// Starts the next match, if so many slots are enough for it.
    pub fn begin_hosted(&mut self, slots: usize) {
        if let Some((fixture, table)) = self.next_hosted_match()
            && self.hosted_count(&table) <= slots
        {
            self.begin(fixture, &table);
        }
    }

    fn next_hosted_match(&self) -> Option<(usize, Vec<usize>)> {
        if !self.plan.hosted || !self.is_under_way() || self.held_round().is_some() {
            return None;
        }
        let mut released = self
            .pending_fixtures()
            .filter(|&fixture| self.is_released(fixture));
        released.find_map(|fixture| Some((fixture, self.hosted_table(fixture)?)))
    }

    fn pending_fixtures(&self) -> impl Iterator<Item = usize> {
        self.open_fixtures
            .iter()
            .copied()
            .filter(|&fixture| self.fixtures[fixture].state == FixtureState::Pending)
    }

    /// Those who would play a fixture. `None` if there is nothing to play.
    fn hosted_table(&self, fixture: usize) -> Option<Vec<usize>> {
        let players = self.players(fixture);
        let table: Vec<_> = players
            .iter()
            .copied()
            .filter(|&player| self.can_be_hosted(player))
            .collect();
        let is_playable = if self.is_between_two() {
            table.len() == players.len() && !self.is_bye(&self.fixtures[fixture].matchup)
        } else {
            !table.is_empty()
        };
        (is_playable && self.rules_for(table.len()).is_some()).then_some(table)
    }

    fn hosted_count(&self, table: &[usize]) -> usize {
        table
            .iter()
            .filter(|&&player| self.entrants[player].house.is_none())
            .count()
    }
}
