//! Puts a neutral name in the place of a player's, in a tournament's state and in its events.

use std::time::Instant;

use matchline_protocol::Name;

use super::event::{Event, FrozenResult, SetAside, Stall};
use super::fixture::FixtureState;
use super::plan::Plan;
use super::state::Tournament;
use crate::report::mentions;

/// What stands for a sentence that named the player, or quoted its bot.
const ERASED_TEXT: &str = "(erased)";

struct Renaming<'a> {
    name: &'a Name,
    neutral: &'a Name,
}

impl Tournament {
    /// Withdraws a player who may have something left to play. Returns whether it is in a match.
    pub fn release_for_erasure(&mut self, name: &Name, now: Instant) -> anyhow::Result<bool> {
        if !self.is_over() && self.is_remaining(name) {
            self.withdraw(name, now)?;
        }
        let is_playing = |&fixture: &usize| self.fixtures[fixture].state == FixtureState::Playing;
        let entrant = self
            .by_name
            .get(name)
            .map(|&entrant| &self.entrants[entrant]);
        Ok(entrant.is_some_and(|entrant| entrant.open.iter().any(is_playing)))
    }

    /// Puts the results of a player who is in no match under `neutral`.
    pub fn erase(&mut self, name: &Name, neutral: &Name, now: Instant) {
        let is_named = self.by_name.contains_key(name)
            || self.has_extension(name)
            || self.plan.baselines.contains(name)
            || self.kept_versions.contains_key(name)
            || (self.missed_start.as_ref()).is_some_and(|why| mentions(why, name));
        if is_named {
            let (name, neutral) = (name.clone(), neutral.clone());
            self.record(Event::Erased { name, neutral }, now);
        }
    }

    pub(super) fn forget(&mut self, name: &Name, neutral: &Name) {
        let renaming = Renaming { name, neutral };
        if let Some(entrant) = self.by_name.remove(name) {
            self.entrants[entrant].name = neutral.clone();
            self.by_name.insert(neutral.clone(), entrant);
        }
        if self.late.remove(name) {
            self.late.insert(neutral.clone());
        }
        self.versions.remove(name);
        self.extensions.retain(|extension| extension.name != *name);
        self.awaited_builds.retain(|awaited| awaited != name);
        renaming.plan(&mut self.plan);
        if let Some(kept) = self.kept_versions.remove(name) {
            self.kept_versions.insert(neutral.clone(), kept);
        }
        for set_aside in self.set_aside.values_mut() {
            renaming.set_aside(set_aside);
        }
        if let Some(stall) = &mut self.stall {
            renaming.stall(stall);
        }
        if let Some(why) = &mut self.missed_start {
            renaming.text(why);
        }
        if let Some(frozen) = &mut self.frozen {
            renaming.frozen(frozen);
        }
    }
}

impl Event {
    /// Makes it what it would have been, had the player always had the neutral name.
    pub fn rename(&mut self, name: &Name, neutral: &Name) {
        Renaming { name, neutral }.event(self);
    }
}

impl Renaming<'_> {
    fn event(&self, event: &mut Event) {
        match event {
            Event::Created(plan) | Event::Edited(plan) => self.plan(plan),
            Event::Entered { name }
            | Event::EnteredLate { name, .. }
            | Event::ExtensionEnded { name }
            | Event::Erased { name, .. } => self.names([name]),
            Event::Extended(extension) => self.names([&mut extension.name]),
            Event::Pinned { versions, late, .. } => {
                self.names(versions.iter_mut().map(|(name, _)| name).chain(late));
            }
            Event::Played { marks, .. } | Event::Decided { marks, .. } => {
                self.names(marks.iter_mut().map(|(name, _)| name));
            }
            Event::Forfeited { absent, .. } => self.names(absent),
            Event::StartMissed { why } => self.text(why),
            Event::Stalled(stall) => self.stall(stall),
            Event::SetAside(set_aside) => self.set_aside(set_aside),
            Event::Frozen(frozen) => self.frozen(frozen),
            Event::OpenedToAll
            | Event::Published { .. }
            | Event::Started { .. }
            | Event::Appeared { .. }
            | Event::Dealt(_)
            | Event::DeadlinePassed
            | Event::RulesPinned { .. }
            | Event::RoundReleased { .. }
            | Event::Paused
            | Event::Resumed
            | Event::Finished
            | Event::Cancelled
            | Event::Withdrawn { .. }
            | Event::Reinstated { .. }
            | Event::Scheduled { .. }
            | Event::Voided { .. } => {}
        }
    }

    fn names<'a>(&self, names: impl IntoIterator<Item = &'a mut Name>) {
        for name in names.into_iter().filter(|name| *name == self.name) {
            *name = self.neutral.clone();
        }
    }

    fn text(&self, text: &mut String) {
        if mentions(text, self.name) {
            *text = ERASED_TEXT.into();
        }
    }

    fn plan(&self, plan: &mut Plan) {
        self.names(&mut plan.baselines);
        self.names(plan.kept_versions.iter_mut().map(|(name, _)| name));
        self.names(plan.kept_draw.iter_mut().flat_map(|draw| &mut draw.seeding));
    }

    fn stall(&self, stall: &mut Stall) {
        self.names(&mut stall.players);
        self.text(&mut stall.why);
    }

    fn set_aside(&self, set_aside: &mut SetAside) {
        self.names(&mut set_aside.players);
        for (name, act) in &mut set_aside.last_acts {
            if name == self.name || mentions(act, self.name) {
                *act = ERASED_TEXT.into();
            }
            self.names([name]);
        }
    }

    fn frozen(&self, frozen: &mut FrozenResult) {
        for row in &mut frozen.standings {
            let baselines = row.baselines.iter_mut().map(|score| &mut score.name);
            self.names(baselines.chain([&mut row.name]));
        }
        for event in &mut frozen.on_reopening {
            self.event(event);
        }
    }
}
