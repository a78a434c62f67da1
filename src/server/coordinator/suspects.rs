//! The rated matches that were aborted after each player's reply.

use std::collections::HashMap;

use matchline_protocol::Name;

use crate::report::mentions;
use crate::store::SuspectAct;

/// A player is suspended after this many of its rated matches of one game were aborted in a week.
const MOST_ABORTS: usize = 3;
const WEEK_MS: i64 = 7 * 24 * 3_600_000;

pub(super) struct Suspects(HashMap<Name, Vec<SuspectAct>>);

impl Suspects {
    pub fn new(stored: Vec<(Name, Vec<SuspectAct>)>) -> Self {
        Self(stored.into_iter().collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }

    pub fn acts_of(&self, name: &Name) -> &[SuspectAct] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn is_suspended(&self, name: &Name, game: &str) -> bool {
        let acts = self.acts_of(name).iter();
        acts.filter(|act| act.game == game).count() >= MOST_ABORTS
    }

    /// The acts for which the player is suspended, in any game.
    pub fn grounds_against(&self, name: &Name) -> Vec<SuspectAct> {
        let acts = self.acts_of(name).iter();
        acts.filter(|act| self.is_suspended(name, &act.game))
            .cloned()
            .collect()
    }

    pub fn note(&mut self, name: &Name, act: SuspectAct) {
        let is_suspended = self.is_suspended(name, &act.game);
        let acts = self.0.entry(name.clone()).or_default();
        acts.retain(|old| {
            is_suspended || old.game != act.game || act.unix_ms - old.unix_ms < WEEK_MS
        });
        acts.push(act);
    }

    pub fn release(&mut self, name: &Name) {
        self.0.remove(name);
    }

    /// Blanks the quotes of others' replies that name a player. Returns those others.
    pub fn forget_acts_that_mention(&mut self, name: &Name) -> Vec<Name> {
        let mut changed = Vec::new();
        for (other, acts) in &mut self.0 {
            for act in acts.iter_mut().filter(|act| mentions(&act.act, name)) {
                act.act = "named a player who was erased".into();
                changed.push(other.clone());
            }
        }
        changed
    }

    /// Drops what is held against others in the matches of a player who is now suspended: they only
    /// answered in the same round. Returns those others.
    pub fn clear_bystanders(&mut self, culprit: &Name, game: &str) -> Vec<Name> {
        let acts = self.acts_of(culprit).iter().filter(|act| act.game == game);
        let matches: Vec<_> = acts.map(|act| act.match_id).collect();
        let was_there = |act: &SuspectAct| matches.contains(&act.match_id);
        let mut bystanders: Vec<_> = self.names().cloned().collect();
        bystanders.retain(|name| {
            !self.is_suspended(name, game) && self.acts_of(name).iter().any(was_there)
        });
        for name in &bystanders {
            self.0
                .entry(name.clone())
                .or_default()
                .retain(|act| !was_there(act));
        }
        bystanders
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_aborts_within_a_week_suspend_and_a_suspension_does_not_lapse() {
        let eve = "eve".parse().unwrap();
        let mut suspects = Suspects::new(Vec::new());
        let is_suspended_after = |day: i64| {
            let act = SuspectAct {
                game: "duel".into(),
                match_id: day as u64,
                unix_ms: day * WEEK_MS / 7,
                act: "resigned".into(),
            };
            suspects.note(&eve, act);
            suspects.is_suspended(&eve, "duel")
        };
        assert_eq!(
            [0, 5, 8, 9, 99].map(is_suspended_after),
            [false, false, false, true, true]
        );
    }
}
