//! Keeps a player out of rated play once its replies keep making a referee fail, since an aborted
//! match is a loss escaped.

use std::collections::HashMap;

use anyhow::ensure;
use matchline_protocol::{Name, VerbPhrase};
use serde::{Deserialize, Serialize};

use super::state::Coordinator;
use crate::lobby::Dismissal;
use crate::store::{Change, SuspectAct};

/// After this many of its rated matches of one game were aborted, a player is suspended.
const MOST_ABORTS: usize = 3;

/// A player who is kept out of a game's rated play, and why.
#[derive(Serialize, Deserialize)]
pub struct Suspension {
    pub name: Name,
    pub acts: Vec<SuspectAct>,
}

pub(super) struct Suspects(pub HashMap<Name, Vec<SuspectAct>>);

impl Suspects {
    pub fn is_suspended(&self, name: &Name, game: &str) -> bool {
        let acts = self.0.get(name).into_iter().flatten();
        acts.filter(|act| act.game == game).count() >= MOST_ABORTS
    }

    /// Drops what is held against others in the matches of a player who is now suspended: they only
    /// answered in the same round. Returns those others.
    fn clear_bystanders(&mut self, culprit: &Name, game: &str) -> Vec<Name> {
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

impl Coordinator {
    /// Notes who acted last in a match that would have been rated, had its referee not failed.
    pub fn note_suspects(&self, game: &str, match_id: u64, last_acts: &[(Name, VerbPhrase)]) {
        let mut state = self.state();
        for (name, act) in last_acts {
            let act = SuspectAct {
                game: game.into(),
                match_id,
                act: act.clone(),
            };
            state.suspects.0.entry(name.clone()).or_default().push(act);
        }
        let mut changed = Vec::new();
        for (name, _) in last_acts {
            changed.push(name.clone());
            if !state.suspects.is_suspended(name, game) {
                continue;
            }
            tracing::warn!(
                name = name.as_str(),
                game,
                "suspended from rated play; see `matchline player suspended`"
            );
            changed.extend(state.suspects.clear_bystanders(name, game));
            for ticket in state.lobby.leave_queue(game, name) {
                state.roster.dismiss(ticket, Dismissal::Suspended);
            }
        }
        for name in changed {
            let acts = state.suspects.0[&name].clone();
            self.store.submit(Change::Suspect(name, acts));
        }
    }

    pub fn is_suspended(&self, name: &Name, game: &str) -> bool {
        self.state().suspects.is_suspended(name, game)
    }

    /// In alphabetical order.
    pub fn suspensions(&self) -> Vec<Suspension> {
        let suspects = &self.state().suspects;
        let mut suspensions = Vec::new();
        for (name, acts) in &suspects.0 {
            let mut acts = acts.clone();
            acts.retain(|act| suspects.is_suspended(name, &act.game));
            if !acts.is_empty() {
                suspensions.push(Suspension {
                    name: name.clone(),
                    acts,
                });
            }
        }
        suspensions.sort_by_cached_key(|suspension| suspension.name.as_str().to_ascii_lowercase());
        suspensions
    }

    /// Drops all that is held against a suspended player.
    pub fn release(&self, name: &Name) -> anyhow::Result<()> {
        let suspects = &mut self.state().suspects;
        let mut acts = suspects.0.get(name).into_iter().flatten();
        ensure!(
            acts.any(|act| suspects.is_suspended(name, &act.game)),
            "{name} is not suspended; `matchline player suspended` lists who is"
        );
        suspects.0.remove(name);
        self.store.submit(Change::Suspect(name.clone(), Vec::new()));
        Ok(())
    }
}
