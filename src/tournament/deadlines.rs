//! A tournament's deadline, and the extensions of single players. A deadline counts only if the
//! server was taking hand-ins when it passed.

use std::time::Instant;

use matchline_protocol::Name;

use super::event::{Event, Extension, ExtensionState};
use super::hosted::EligibleBots;
use super::plan::Plan;
use super::state::{Phase, Tournament};

impl Tournament {
    /// Notes the deadlines that have come. Call it only while the server takes hand-ins.
    pub fn pass_deadlines(&mut self, unix_ms: i64, now: Instant) {
        if self.plan.hosted && self.is_closing_at(unix_ms) {
            self.record(Event::DeadlinePassed, now);
        }
        self.close_extensions(ExtensionState::Passed, unix_ms, now);
    }

    /// Call it after a time in which the server took no hand-ins and no players. What fell due in
    /// that time waits for the organiser.
    pub fn miss_deadlines(&mut self, unix_ms: i64, now: Instant) {
        if self.plan.start_at_ms.is_some() && self.is_closing_at(unix_ms) {
            let why = if self.plan.hosted {
                "the server took no hand-ins when they were due. Give more time with `tournament \
                 edit --deadline`, or none, and then run `tournament start`"
            } else {
                "the server took no players at that time. Run `tournament start` when they are back"
            };
            self.miss_start(why.into(), now);
        }
        self.close_extensions(ExtensionState::Missed, unix_ms, now);
    }

    /// Each with the deadline that holds for its player.
    pub fn extensions(&self) -> Vec<Extension> {
        let in_effect = |extension: &Extension| Extension {
            until_ms: self.deadline_under(extension),
            ..extension.clone()
        };
        self.extensions.iter().map(in_effect).collect()
    }

    /// Gives a version to each player whose extension has passed. `eligible_under` gives the bots
    /// that could play under a plan, once the player's builds are done.
    pub fn end_extensions(
        &mut self,
        eligible_under: impl Fn(&Plan, &Name) -> Option<EligibleBots>,
        now: Instant,
    ) {
        if self.is_open() {
            return;
        }
        for extension in self.extensions.clone() {
            if extension.state != ExtensionState::Passed {
                continue;
            }
            let eligible = eligible_under(
                &self.plan_under_extension(extension.until_ms),
                &extension.name,
            );
            let name = extension.name;
            let Some(eligible) = eligible else {
                self.awaited_builds.push(name);
                continue;
            };
            // In the other order, a crash between the two would leave the player no version.
            self.pin_despite_extensions(std::slice::from_ref(&name), &eligible, now);
            self.record(Event::ExtensionEnded { name }, now);
        }
    }

    /// The plan by which a player with this extension gets a version.
    pub fn plan_under_extension(&self, until_ms: i64) -> Plan {
        Plan {
            deadline_ms: self.own_deadline_ms().max(Some(until_ms)),
            kept_versions: Vec::new(),
            ..self.plan.clone()
        }
    }

    /// The tournament's own deadline or start may have come after the end of an extension.
    pub(super) fn deadline_under(&self, extension: &Extension) -> i64 {
        extension
            .until_ms
            .max(self.own_deadline_ms().unwrap_or(i64::MIN))
    }

    /// `None` while that is a start which has not come.
    pub fn own_deadline_ms(&self) -> Option<i64> {
        self.plan.deadline_ms.or(self.versions_as_of_ms)
    }

    pub fn has_extension(&self, name: &Name) -> bool {
        self.extension_of(name).is_some()
    }

    pub(super) fn extension_of(&self, name: &Name) -> Option<&Extension> {
        self.extensions
            .iter()
            .find(|extension| extension.name == *name)
    }

    /// Whether the passing of time could change a deadline's state, or unseal the deals.
    pub(super) fn watches_deadlines(&self) -> bool {
        let has_extensions = !self.extensions.is_empty() && self.phase != Phase::Cancelled;
        self.is_closing_at(i64::MAX) || has_extensions || self.is_sealed()
    }

    /// Whether the tournament's own deadline has come by then, and is not yet known to have passed.
    fn is_closing_at(&self, unix_ms: i64) -> bool {
        let has_come = self
            .plan
            .closing_ms()
            .is_some_and(|closing_ms| closing_ms <= unix_ms);
        self.is_open() && !self.has_deadline_passed && has_come
    }

    fn close_extensions(&mut self, state: ExtensionState, unix_ms: i64, now: Instant) {
        for extension in self.extensions.clone() {
            if extension.state == ExtensionState::Open && self.deadline_under(&extension) <= unix_ms
            {
                self.record(Event::Extended(Extension { state, ..extension }), now);
            }
        }
    }
}
