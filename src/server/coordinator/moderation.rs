//! What the organiser can find out about accounts, and do to them.

use std::collections::HashSet;

use anyhow::ensure;
use matchline_protocol::Name;

use super::accounts::Student;
use super::mailbox::Message;
use super::state::{Coordinator, CoordinatorState};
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
            if let Some(name) = &connection.name
                && newcomers.contains(name)
            {
                connection.send(Message::Kick);
            }
        }
        state.accounts.import(class)
    }

    pub fn start_season(&self) {
        self.state().accounts.start_season();
    }

    pub fn kick(&self, name: &Name) -> anyhow::Result<()> {
        let state = self.state();
        ensure!(
            state.roster.is_held(name),
            "{name} is not connected; `who` in the lobby lists who is"
        );
        disconnect(&state, name);
        Ok(())
    }

    pub fn ban(&self, name: &Name) -> anyhow::Result<()> {
        refuse_reserved(name)?;
        let mut state = self.state();
        state.accounts.set_banned(name, true);
        disconnect(&state, name);
        Ok(())
    }

    pub fn unban(&self, name: &Name) -> anyhow::Result<()> {
        let mut state = self.state();
        ensure!(state.accounts.is_banned(name), "{name} is not banned");
        state.accounts.set_banned(name, false);
        Ok(())
    }

    /// Registers the name if it is new, and disconnects every client that holds it.
    pub fn replace_token(&self, name: &Name) -> anyhow::Result<String> {
        refuse_reserved(name)?;
        let mut state = self.state();
        let (token, _receipt) = state.accounts.issue_token(name);
        disconnect(&state, name);
        Ok(token)
    }

    pub fn is_registered(&self, name: &Name) -> bool {
        self.state().accounts.is_registered(name)
    }

    pub fn is_banned(&self, name: &Name) -> bool {
        self.state().accounts.is_banned(name)
    }

    /// The name as it was registered.
    pub fn spelling(&self, name: &Name) -> Option<Name> {
        self.state().accounts.spelling(name)
    }

    /// The names that are registered and not banned, in alphabetical order.
    pub fn eligible_players(&self) -> Vec<Name> {
        self.state().accounts.eligible_players()
    }
}

fn disconnect(state: &CoordinatorState, name: &Name) {
    for connection in state.roster.named(name) {
        connection.send(Message::Kick);
    }
}

fn refuse_reserved(name: &Name) -> anyhow::Result<()> {
    ensure!(
        !name.is_reserved(),
        "{name} is one of the server's own names, so it can only be kicked"
    );
    Ok(())
}
