//! The rated matches that were aborted after each player's reply.

use std::collections::HashMap;

use matchline_protocol::Name;

use crate::store::SuspectAct;

/// After this many of its rated matches of one game were aborted, a player is suspended.
const MOST_ABORTS: usize = 3;

pub(super) struct Suspects(pub HashMap<Name, Vec<SuspectAct>>);

impl Suspects {
    pub fn is_suspended(&self, name: &Name, game: &str) -> bool {
        let acts = self.0.get(name).into_iter().flatten();
        acts.filter(|act| act.game == game).count() >= MOST_ABORTS
    }

    /// Drops what is held against others in the matches of a player who is now suspended: they only
    /// answered in the same round. Returns those others.
    pub fn clear_bystanders(&mut self, culprit: &Name, game: &str) -> Vec<Name> {
        let acts = self.0[culprit].iter().filter(|act| act.game == game);
        let matches: Vec<_> = acts.map(|act| act.match_id).collect();
        let was_there = |act: &SuspectAct| matches.contains(&act.match_id);
        let mut bystanders: Vec<_> = self.0.keys().cloned().collect();
        bystanders
            .retain(|name| !self.is_suspended(name, game) && self.0[name].iter().any(was_there));
        for name in &bystanders {
            self.0
                .entry(name.clone())
                .or_default()
                .retain(|act| !was_there(act));
        }
        bystanders
    }
}
