//! What the organiser can find out about accounts, and do to them.

use std::collections::HashSet;

use anyhow::{Context, ensure};
use matchline_protocol::Name;

use super::mailbox::Message;
use super::state::{Coordinator, CoordinatorState};
use crate::access::Role;
use crate::class::AccountChange;
use crate::store::{Account, Change, Receipt};

impl Coordinator {
    pub fn set_registration(&self, open: bool) {
        self.state().accounts.set_registration(open);
    }

    pub fn publish_display_names(&self, are_published: bool) {
        self.state().accounts.publish_display_names(are_published);
    }

    /// A guest who holds a new name is sent away, and so is a team that someone has left.
    pub fn enrol(&self, changes: Vec<AccountChange>) -> anyhow::Result<Receipt> {
        let mut state = self.state();
        for AccountChange {
            name, token_hash, ..
        } in &changes
        {
            ensure!(
                state.accounts.is_registered(name) == token_hash.is_none(),
                "the account {name} has changed meanwhile; import the list again"
            );
        }
        let loses_holder = |change: &&AccountChange| {
            change.token_hash.is_some() || change.is_vacated || !change.removed_members.is_empty()
        };
        let names = changes.iter().filter(loses_holder).map(|it| &it.name);
        let names: HashSet<_> = names.collect();
        for name in &names {
            state.sign_ins.end_all(name);
        }
        for connection in state.roster.connections() {
            if connection
                .name
                .as_ref()
                .is_some_and(|it| names.contains(it))
            {
                connection.send(Message::Kick);
            }
        }
        Ok(state.accounts.enrol(changes))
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
        state.kick(name);
        Ok(())
    }

    pub fn ban(&self, name: &Name) -> anyhow::Result<()> {
        let mut state = self.state();
        state.ensure_assignable(name)?;
        state.accounts.set_banned(name, true);
        state.disconnect(name);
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
        self.state().replace_token(name)
    }

    /// A new name is registered, if it is to be of staff. Returns whether it was new.
    pub fn set_role(&self, name: &Name, role: Role) -> anyhow::Result<bool> {
        let mut state = self.state();
        state.ensure_assignable(name)?;
        let is_new = !state.accounts.is_registered(name);
        if is_new {
            ensure!(
                role.is_staff(),
                "{name} is not registered; check the spelling"
            );
            state.replace_token(name)?;
        }
        state.accounts.set_role(name, role);
        Ok(is_new)
    }

    /// Fails unless somebody has registered the name.
    pub fn account(&self, name: &Name) -> anyhow::Result<Account> {
        let state = self.state();
        let account = state.accounts.get(name).filter(|it| it.has_holder());
        account.cloned().with_context(|| {
            format!("{name} is not registered; `matchline player list` shows who is")
        })
    }

    /// Whether the name has a connection, or a seat in a match that has begun.
    pub fn is_active(&self, name: &Name) -> bool {
        let state = self.state();
        let mut matches = state.running.values();
        state.roster.is_held(name) || matches.any(|running| running.live.players.contains(name))
    }

    /// A name that no account has, for the results of a player who is to be erased.
    pub fn neutral_name(&self) -> Name {
        self.state().accounts.unused_name("erased")
    }

    pub fn erase(&self, name: &Name, neutral: &Name) -> anyhow::Result<Receipt> {
        let mut state = self.state();
        ensure!(
            state.accounts.get(neutral).is_none(),
            "{neutral} was registered meanwhile; give the order again"
        );
        state.disconnect(name);
        state.kick(neutral);
        state.suspects.release(name);
        for other in state.suspects.forget_acts_that_mention(name) {
            let acts = state.suspects.acts_of(&other).to_vec();
            self.store.submit(Change::Suspect(other, acts));
        }
        Ok(state.accounts.erase(name, neutral))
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

    /// The names that are registered, and neither banned nor of staff, in alphabetical order.
    pub fn eligible_players(&self) -> Vec<Name> {
        self.state().accounts.eligible_players()
    }
}

impl CoordinatorState {
    fn replace_token(&mut self, name: &Name) -> anyhow::Result<String> {
        self.ensure_assignable(name)?;
        self.disconnect(name);
        Ok(self.accounts.issue_token(name).0)
    }

    pub(super) fn ensure_assignable(&self, name: &Name) -> anyhow::Result<()> {
        ensure!(
            !name.is_reserved(),
            "{name} is one of the server's own names, so it can only be kicked"
        );
        ensure!(
            self.accounts.get(name).is_none_or(|it| !it.is_erased),
            "{name} only stands for a player who was erased; choose another name"
        );
        Ok(())
    }
}
