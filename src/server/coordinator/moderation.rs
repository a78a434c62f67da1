//! The organiser's orders about players and their ratings.

use std::collections::HashSet;

use anyhow::{bail, ensure};
use matchline_protocol::Name;

use super::mailbox::Message;
use super::state::Coordinator;
use crate::admin::{PlayerOrder, Student};
use crate::store::Receipt;

impl Coordinator {
    pub fn set_registration(&self, open: bool) {
        self.state().accounts.set_registration(open);
    }

    /// Returns a token for each student who was not registered. A guest who holds a new name is
    /// sent away.
    pub fn import(&self, class: Vec<Student>) -> (Vec<Option<String>>, Receipt) {
        let mut state = self.state();
        let is_new = |student: &&Student| !state.accounts.is_registered(&student.name);
        let newcomers: HashSet<_> = class
            .iter()
            .filter(is_new)
            .map(|student| &student.name)
            .collect();
        for connection in state.roster.connections() {
            if connection
                .name
                .as_ref()
                .is_some_and(|name| newcomers.contains(name))
            {
                connection.send(Message::Kick);
            }
        }
        state.accounts.import(class)
    }

    pub fn start_season(&self) {
        self.state().accounts.start_season();
    }

    /// Returns what to tell the organiser.
    pub fn manage_player(&self, name: &Name, order: PlayerOrder) -> anyhow::Result<String> {
        let mut state = self.state();
        let reply = match order {
            PlayerOrder::Unban => {
                ensure!(state.accounts.is_banned(name), "{name} is not banned");
                state.accounts.set_banned(name, false);
                return Ok(format!("{name} may log in again."));
            }
            PlayerOrder::Kick => {
                ensure!(
                    state.roster.is_held(name),
                    "{name} is not connected; `who` in the lobby lists who is"
                );
                format!("{name} is disconnected.")
            }
            PlayerOrder::Ban | PlayerOrder::Token if name.is_reserved() => {
                bail!("{name} is one of the server's own names, so it can only be kicked")
            }
            PlayerOrder::Ban => {
                state.accounts.set_banned(name, true);
                if state.accounts.is_registered(name) {
                    format!("{name} is banned.")
                } else {
                    format!("{name} is banned, though nobody has registered that name.")
                }
            }
            PlayerOrder::Token => {
                let (token, _receipt) = state.accounts.issue_token(name);
                token
            }
        };
        for connection in state.roster.connections() {
            if connection.name.as_ref() == Some(name) {
                connection.send(Message::Kick);
            }
        }
        Ok(reply)
    }
}
