//! One connection's place in the coordinator, and what it may ask for.

mod join;
mod login;
mod resume;

use std::sync::Arc;

use matchline_protocol::Name;
use tokio_util::task::AbortOnDropHandle;

use super::mailbox::Mailbox;
use super::roster::Occupation;
use super::state::{Coordinator, CoordinatorState};
use super::tournament_handle::TournamentHandle;
use crate::lobby::TicketId;
use crate::net::Origin;
pub use login::NameRefusal;

/// Dropping it ends any wait, and frees the name.
pub struct Presence {
    coordinator: Arc<Coordinator>,
    id: u64,
    login: Option<Login>,
    tickets_taken: u64,
    wait: Option<Wait>,
}

struct Login {
    name: Name,
    is_registered: bool,
}

struct Wait {
    ticket: TicketId,
    place: WaitPlace,
}

enum WaitPlace {
    Lobby,
    Tournament(TournamentHandle),
    HostedChallenge {
        /// Waits for a slot for the challenged bot, and then starts the match.
        _task: AbortOnDropHandle<()>,
    },
}

impl Presence {
    pub fn new(coordinator: Arc<Coordinator>) -> (Self, Mailbox) {
        let (id, mailbox) = coordinator.state().roster.open();
        let presence = Self {
            coordinator,
            id,
            login: None,
            tickets_taken: 0,
            wait: None,
        };
        (presence, mailbox)
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn name(&self) -> Option<&Name> {
        self.login.as_ref().map(|login| &login.name)
    }

    /// The connection's name, or the guest name that it would get.
    pub fn playing_name(&self) -> Name {
        self.name().cloned().unwrap_or_else(|| self.guest_name())
    }

    /// No later connection gets the same.
    fn guest_name(&self) -> Name {
        format!("guest-{}", self.id).parse().expect("a valid name")
    }

    pub fn is_registered(&self) -> bool {
        self.login.as_ref().is_some_and(|login| login.is_registered)
    }

    /// Says whose share of the slots its matches with hosted bots use. `None` is exempt.
    pub fn set_origin(&self, origin: Option<Origin>) {
        self.coordinator.state().roster.set_origin(self.id, origin);
    }

    /// Lets another connection take the name, while this one is still being closed.
    pub fn free_name(&self) {
        self.coordinator.state().roster.begin_closing(self.id);
    }

    /// Returns the connection's name, after giving it a guest name if it has none.
    pub fn take_name(&mut self) -> Name {
        if self.login.is_none() {
            let coordinator = self.coordinator.clone();
            self.ensure_name(&mut coordinator.state());
        }
        self.playing_name()
    }

    /// Makes a client that has not logged in a guest.
    fn ensure_name(&mut self, state: &mut CoordinatorState) {
        if self.login.is_none() {
            let name = self.playing_name();
            state.roster.rename(self.id, Some(name.clone()));
            self.login = Some(Login {
                name,
                is_registered: false,
            });
        }
    }

    /// Ends the wait, if there is one.
    pub fn leave(&mut self) {
        let Some(wait) = self.wait.take() else { return };
        let mut state = self.coordinator.state();
        match wait.place {
            WaitPlace::Tournament(tournament) => {
                tournament.depart(self.playing_name(), wait.ticket)
            }
            WaitPlace::Lobby | WaitPlace::HostedChallenge { .. } => {
                state.lobby.leave(wait.ticket);
                self.coordinator.apply_lobby_decisions(&mut state);
            }
        }
        state.roster.set_occupation(self.id, Occupation::Idle);
    }

    /// Ends the wait without leaving anything, because its match has begun.
    pub fn use_ticket(&mut self) {
        self.wait = None;
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.leave();
        let guest_name = self.guest_name();
        let mut state = self.coordinator.state();
        state.roster.close(self.id);
        state.lobby.forget(&guest_name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::built_in;
    use crate::lobby::Request;
    use crate::server::test_server::{TestServer, name};

    #[tokio::test]
    async fn the_queue_forgets_a_nameless_guest_who_has_gone_and_remembers_a_player() {
        let server = TestServer::open("");
        let coordinator = &server.services.coordinator;
        let mut connections = [(); 2].map(|()| Presence::new(coordinator.clone()));
        connections[0].0.register(name("ann")).unwrap();
        let game = built_in("pentago").unwrap();
        for (presence, _) in &mut connections {
            presence.join_lobby(game, Request::Public(game)).unwrap();
        }
        assert_eq!(coordinator.state().lobby.remembered().len(), 2);
        drop(connections);
        assert_eq!(coordinator.state().lobby.remembered(), ["ann"]);
    }
}
