//! A tournament of bots that were handed in. Nobody is waited for, a bot may play many matches at
//! once, and a match starts when the server has slots for it.

use std::collections::HashSet;
use std::time::Instant;

use anyhow::ensure;
use matchline_protocol::Name;

use super::event::Event;
use super::fixture::FixtureState;
use super::plan::{Draw, Plan, house_level};
use super::state::{Phase, Tournament};

/// The bots that could play, as of one moment.
pub struct EligibleBots {
    pub as_of_ms: i64,
    /// In alphabetical order.
    pub bots: Vec<HostedEntry>,
}

pub struct HostedEntry {
    pub name: Name,
    pub version: u32,
    pub submitted_ms: i64,
    /// A baseline plays only in tournaments for which the organiser names it.
    pub is_baseline: bool,
}

#[derive(Debug, PartialEq)]
pub struct SlotsWanted {
    pub for_next_match: usize,
    /// For all the fixtures that are scheduled and not decided.
    pub in_all: usize,
}

impl Tournament {
    /// Enters the bots and pins their versions, and must be called right before the start. If the
    /// organiser has entered nobody, every bot that is not a baseline is entered.
    pub fn enter_hosted_bots(
        &mut self,
        eligible: &EligibleBots,
        now: Instant,
    ) -> anyhow::Result<()> {
        let baselines = self.plan.baselines.iter();
        for baseline in baselines.filter(|name| house_level(name).is_none()) {
            let has_bot = eligible.bots.iter().any(|bot| bot.name == *baseline);
            ensure!(
                has_bot,
                "the baseline {baseline} has no ready version; `submission add --baseline` hands \
                 one in"
            );
        }
        let mut names = self.remaining_entrants();
        let is_open_to_all = self.contestant_count() == 0;
        if is_open_to_all {
            let is_contestant =
                |bot: &&HostedEntry| !bot.is_baseline && !self.plan.baselines.contains(&bot.name);
            let contestants = eligible.bots.iter().filter(is_contestant);
            names = contestants.map(|bot| bot.name.clone()).collect();
        }
        for extension in &self.extensions {
            if !names.contains(&extension.name) {
                names.push(extension.name.clone());
            }
        }
        self.check_start(names.len())?;
        self.enter(&names, now)?;
        if is_open_to_all {
            self.open_to_all(now);
        }
        names.extend(self.plan.baselines.clone());
        self.pin(&names, eligible, now);
        Ok(())
    }

    /// Notes that its entrants are all who had a bot.
    pub fn open_to_all(&mut self, now: Instant) {
        self.record(Event::OpenedToAll, now);
    }

    /// Whether the start would give this player a version, if its bot had one.
    pub fn starts_with_bot_of(&self, name: &Name, is_baseline: bool) -> bool {
        if self.plan.baselines.contains(name) {
            return true;
        }
        let is_entered = match self.by_name.get(name) {
            Some(&entrant) => !self.entrants[entrant].withdrawn,
            None => self.contestant_count() == 0 && !is_baseline,
        };
        is_entered && !self.has_extension(name)
    }

    /// The version that plays for a name, once that is fixed.
    pub fn version_of(&self, name: &Name) -> Option<u32> {
        self.versions.get(name).copied()
    }

    /// The versions that it has played with, or that it keeps from its original.
    pub fn pinned_versions(&self) -> Vec<(Name, u32)> {
        let kept = self.plan.kept_versions.iter();
        kept.filter_map(|(name, version)| Some((name.clone(), (*version)?)))
            .chain(self.versions.clone())
            .collect()
    }

    /// The Unix times as of which it may yet take versions. A finished tournament still may, for a
    /// late entrant or a clone.
    pub fn version_deadlines_ms(&self) -> Vec<i64> {
        let extensions = self
            .extensions()
            .into_iter()
            .map(|extension| extension.until_ms);
        let deadlines = self.own_deadline_ms().into_iter().chain(extensions);
        deadlines
            .filter(|_| self.phase != Phase::Cancelled)
            .collect()
    }

    /// Fixes the version of each of `names` that has an eligible version, and has neither
    /// a version in the tournament yet nor an extension.
    pub fn pin(&mut self, names: &[Name], eligible: &EligibleBots, now: Instant) {
        let mut names = names.to_vec();
        names.retain(|name| !self.has_extension(name));
        self.pin_despite_extensions(&names, eligible, now);
    }

    pub(super) fn pin_despite_extensions(
        &mut self,
        names: &[Name],
        eligible: &EligibleBots,
        now: Instant,
    ) {
        let names: HashSet<_> = names.iter().collect();
        let is_new = |bot: &&HostedEntry| {
            names.contains(&bot.name) && !self.versions.contains_key(&bot.name)
        };
        let new_bots = || eligible.bots.iter().filter(is_new);
        let late_bots = new_bots().filter(|bot| self.was_disclosed_before(bot.submitted_ms));
        let pinned = Event::Pinned {
            as_of_ms: eligible.as_of_ms,
            versions: new_bots()
                .map(|bot| (bot.name.clone(), bot.version))
                .collect(),
            late: late_bots.map(|bot| bot.name.clone()).collect(),
        };
        self.record(pinned, now);
    }

    /// A plan under which the same versions play the same matches. It lists the versions, because
    /// the deadline alone would let in one that was still being built at the start.
    pub fn plan_for_clone(&self, name: Name) -> Plan {
        let mut plan = Plan {
            name,
            start_at_ms: None,
            kept_deals: self.deals.map(|deals| deals.key).or(self.plan.kept_deals),
            ..self.plan.clone()
        };
        if let Some(as_of_ms) = self.versions_as_of_ms {
            plan.deadline_ms = Some(as_of_ms);
            let names = self.entrants.iter().map(|entrant| &entrant.name);
            plan.kept_versions = names
                .map(|name| (name.clone(), self.versions.get(name).copied()))
                .collect();
            plan.kept_draw = Some(Draw {
                seed: self.seed,
                seeding: self.names_of(&self.seeding),
            });
        }
        plan
    }

    pub(super) fn can_be_hosted(&self, entrant: usize) -> bool {
        let entrant = &self.entrants[entrant];
        !entrant.withdrawn && (entrant.house.is_some() || self.versions.contains_key(&entrant.name))
    }

    /// Whether the entrant's fixtures wait until its extension has ended.
    pub(super) fn is_awaited(&self, entrant: usize) -> bool {
        self.has_extension(&self.entrants[entrant].name)
    }

    /// Settles at once the byes, and the fixtures that lack a bot.
    pub(super) fn settle_hosted(&mut self, now: Instant) {
        if !std::mem::take(&mut self.may_have_unsettled) {
            return;
        }
        let has_bot: Vec<_> = (0..self.entrants.len())
            .map(|entrant| self.can_be_hosted(entrant))
            .collect();
        let needs_appearance = |&entrant: &usize| {
            !self.entrants[entrant].has_appeared || self.entrants[entrant].is_missing
        };
        let entrants: Vec<_> = (0..self.entrants.len())
            .filter(|&entrant| has_bot[entrant])
            .filter(needs_appearance)
            .collect();
        if !entrants.is_empty() {
            self.record(Event::Appeared { entrants }, now);
        }
        let lacks_players = |&fixture: &usize| {
            self.players(fixture).len() == 1
                || self.players(fixture).iter().any(|&player| !has_bot[player])
        };
        let lacking_players: Vec<_> = self.pending_fixtures().filter(lacks_players).collect();
        for fixture in lacking_players {
            let is_held_bye =
                self.is_bye(&self.fixtures[fixture].matchup) && !self.is_released(fixture);
            if self.hosted_table(fixture).is_none() && !is_held_bye {
                let mut absent = self.players(fixture).to_vec();
                absent.retain(|&player| !has_bot[player]);
                self.forfeit(fixture, &absent, now);
            }
        }
    }

    /// `None` unless a hosted match could start now.
    pub fn slots_wanted(&self) -> Option<SlotsWanted> {
        let (_, table) = self.next_hosted_match()?;
        let for_next_match = self.slots_for(&table);
        Some(SlotsWanted {
            for_next_match,
            in_all: for_next_match * self.open_fixtures.len(),
        })
    }

    /// Starts the next match, if it needs no more than `slots` slots.
    pub fn begin_hosted(&mut self, slots: usize) {
        if let Some((fixture, table)) = self.next_hosted_match()
            && self.slots_for(&table) <= slots
        {
            self.start_match(fixture, &table);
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

    /// Without those that wait for an extension to end.
    fn pending_fixtures(&self) -> impl Iterator<Item = usize> {
        self.open_fixtures
            .iter()
            .copied()
            .filter(|&fixture| self.fixtures[fixture].state == FixtureState::Pending)
            .filter(|&fixture| {
                !self
                    .players(fixture)
                    .iter()
                    .any(|&player| self.is_awaited(player))
            })
    }

    /// The entrants who would play a fixture, or `None` if there is nothing to play.
    fn hosted_table(&self, fixture: usize) -> Option<Vec<usize>> {
        let players = self.players(fixture);
        let table: Vec<_> = players
            .iter()
            .copied()
            .filter(|&player| self.can_be_hosted(player))
            .collect();
        let is_playable = if self.is_bye(&self.fixtures[fixture].matchup) {
            false
        } else if self.is_between_two() {
            table.len() == players.len()
        } else {
            !table.is_empty()
        };
        (is_playable && self.rules_for(fixture, table.len()).is_some()).then_some(table)
    }

    fn slots_for(&self, table: &[usize]) -> usize {
        table
            .iter()
            .filter(|&&player| self.entrants[player].house.is_none())
            .count()
    }
}
