//! Keeps a player out of rated play once its replies keep making a referee fail, since an aborted
//! match is a loss escaped.

use anyhow::ensure;
use matchline_protocol::{Name, VerbPhrase};
use serde::{Deserialize, Serialize};

use super::state::Coordinator;
use crate::lobby::Dismissal;
use crate::store::{Change, SuspectAct};

/// A player who is kept out of a game's rated play, and why.
#[derive(Serialize, Deserialize)]
pub struct Suspension {
    pub name: Name,
    pub acts: Vec<SuspectAct>,
}

impl Coordinator {
    /// Notes who acted last in a match that would have been rated, had its referee not failed.
    pub fn note_suspects(&self, game: &str, match_id: u64, last_acts: &[(Name, VerbPhrase)]) {
        let mut state = self.state();
        for (name, act) in last_acts {
            let act = SuspectAct {
                game: game.into(),
                match_id,
                unix_ms: jiff::Timestamp::now().as_millisecond(),
                act: act.clone(),
            };
            state.suspects.note(name, act);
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
            let acts = state.suspects.acts_of(&name).to_vec();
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
        for name in suspects.names() {
            let acts = suspects.grounds_against(name);
            if !acts.is_empty() {
                suspensions.push(Suspension {
                    name: name.clone(),
                    acts,
                });
            }
        }
        suspensions.sort_by_key(|suspension| suspension.name.clone());
        suspensions
    }

    /// Drops all that is held against a suspended player.
    pub fn release(&self, name: &Name) -> anyhow::Result<()> {
        let suspects = &mut self.state().suspects;
        ensure!(
            !suspects.grounds_against(name).is_empty(),
            "{name} is not suspended; `matchline player suspended` lists who is"
        );
        suspects.release(name);
        self.store.submit(Change::Suspect(name.clone(), Vec::new()));
        Ok(())
    }
}
