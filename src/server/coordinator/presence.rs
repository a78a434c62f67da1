//! One connection's place in the coordinator, and what it may ask for.

use std::sync::Arc;

use anyhow::{Context, ensure};
use matchline_protocol::Name;
use tokio_util::task::AbortOnDropHandle;

use super::mailbox::{Mailbox, Message};
use super::roster::{Occupation, Resuming};
use super::state::{Coordinator, State};
use super::tournament_handle::TournamentHandle;
use crate::games::{Game, Level, Rules};
use crate::hosting::Priority;
use crate::lobby::{Pairing, Refusal, Request, Ticket, TicketId, Venue};
use crate::net::{Resumption, RoundTrip};
use crate::secret::{fresh_token, hash};
use crate::store::Receipt;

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
    /// Without one, the wait is in the lobby.
    tournament: Option<TournamentHandle>,
    /// Waits for the slot of a hosted bot that has been challenged.
    _challenge: Option<AbortOnDropHandle<()>>,
}

#[derive(Debug, thiserror::Error)]
pub enum NameRefusal {
    #[error("names that start with guest- or house- are the server's; choose another")]
    Reserved,
    #[error("{0} is banned; talk to the organiser")]
    Banned(Name),
    #[error("{0} is registered; log in with its token, or choose another name")]
    Registered(Name),
    #[error("{0} is connected already; choose another name")]
    InUse(Name),
    #[error("that is not the token of this name; check both, or ask the organiser for a new token")]
    WrongToken,
    #[error("ask the organiser for a token")]
    RegistrationClosed,
}

impl Presence {
    pub fn new(coordinator: Arc<Coordinator>) -> (Self, Mailbox) {
        let (id, mailbox) = coordinator.state().roster.open();
        (
            Self {
                coordinator,
                id,
                login: None,
                tickets_taken: 0,
                wait: None,
            },
            mailbox,
        )
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn name(&self) -> Option<&Name> {
        self.login.as_ref().map(|login| &login.name)
    }

    /// The name under which it would play.
    pub fn playing_name(&self) -> Name {
        self.name()
            .cloned()
            .unwrap_or_else(|| format!("guest-{}", self.id).parse().expect("a valid name"))
    }

    pub fn is_registered(&self) -> bool {
        self.login.as_ref().is_some_and(|login| login.is_registered)
    }

    /// Returns the name as it was registered.
    pub fn login(&mut self, name: Name, token: Option<&str>) -> Result<Name, NameRefusal> {
        let mut state = self.coordinator.state();
        check_allowed(&name, &state)?;
        let name = match token {
            Some(token) => state
                .accounts
                .verify(&name, token)
                .ok_or(NameRefusal::WrongToken)?,
            None => {
                self.check_free(&name, &state)?;
                name
            }
        };
        state.roster.rename(self.id, Some(name.clone()));
        self.login = Some(Login {
            name: name.clone(),
            is_registered: token.is_some(),
        });
        Ok(name)
    }

    /// Says whether [`Self::register`] would work at this moment.
    pub fn may_register(&self, name: &Name) -> Result<(), NameRefusal> {
        self.check_registration(name, &self.coordinator.state())
    }

    /// Claims the name and logs in. Show the token only when the receipt says that it is stored.
    pub fn register(&mut self, name: Name) -> Result<(String, Receipt), NameRefusal> {
        let mut state = self.coordinator.state();
        self.check_registration(&name, &state)?;
        let issued = state.accounts.issue_token(&name);
        state.roster.rename(self.id, Some(name.clone()));
        self.login = Some(Login {
            name,
            is_registered: true,
        });
        Ok(issued)
    }

    fn check_registration(&self, name: &Name, state: &State) -> Result<(), NameRefusal> {
        check_allowed(name, state)?;
        self.check_free(name, state)?;
        if state.accounts.is_registration_open() {
            Ok(())
        } else {
            Err(NameRefusal::RegistrationClosed)
        }
    }

    fn check_free(&self, name: &Name, state: &State) -> Result<(), NameRefusal> {
        if state.accounts.is_registered(name) {
            Err(NameRefusal::Registered(name.clone()))
        } else if state.roster.is_held(name) && self.name() != Some(name) {
            Err(NameRefusal::InUse(name.clone()))
        } else {
            Ok(())
        }
    }

    /// Lets another connection take the name, while this one is still being closed.
    pub fn free_name(&self) {
        self.coordinator.state().roster.rename(self.id, None);
    }

    pub fn join_lobby(
        &mut self,
        game: &'static Game,
        request: Request,
    ) -> Result<TicketId, Refusal> {
        // A room's name is all that keeps strangers out, so the listings do not tell it.
        let place = match request {
            Request::Public(_) => "the public queue",
            Request::Room(_) | Request::House(..) => "a room",
            Request::Challenge(_) | Request::Accept(_) => "a challenge",
            Request::AnyChallenge(_) => "an open challenge",
        };
        self.tickets_taken += 1;
        let coordinator = self.coordinator.clone();
        let mut state = coordinator.state();
        let ticket = self.ticket(game, &state);
        let id = ticket.id;
        let now = ticket.since;
        state.lobby.join(ticket, request, now)?;
        self.coordinator.follow_lobby(&mut state);
        self.begin_waiting(&mut state, game, place);
        self.wait = Some(Wait {
            ticket: id,
            tournament: None,
            _challenge: None,
        });
        Ok(id)
    }

    /// The name under which others see it from now on.
    pub fn take_name(&mut self) -> Name {
        let coordinator = self.coordinator.clone();
        self.ensure_name(&mut coordinator.state());
        self.playing_name()
    }

    fn begin_waiting(&mut self, state: &mut State, game: &Game, place: &'static str) {
        state.roster.set_occupation(
            self.id,
            Occupation::Waiting {
                game: game.name,
                place,
            },
        );
        self.ensure_name(state);
    }

    /// A client that has not logged in becomes a guest.
    fn ensure_name(&mut self, state: &mut State) {
        if self.login.is_none() {
            let name = self.playing_name();
            state.roster.rename(self.id, Some(name.clone()));
            self.login = Some(Login {
                name,
                is_registered: false,
            });
        }
    }

    /// Waits for a slot in which to play someone's hosted bot. House bots take any other seats.
    pub fn challenge_hosted(
        &mut self,
        opponent: &Name,
        rules: Arc<Rules>,
    ) -> anyhow::Result<TicketId> {
        let game = rules.game;
        self.tickets_taken += 1;
        let coordinator = self.coordinator.clone();
        let mut state = coordinator.state();
        let ticket = self.ticket(game, &state);
        let id = ticket.id;
        let bot = coordinator
            .version_in_play(&state, opponent, game.name)
            .with_context(|| {
                format!(
                    "{opponent} has no hosted {} bot and is not connected; type who to see who is \
                     here",
                    game.name
                )
            })?;
        ensure!(
            *opponent != ticket.name,
            "no name has two seats; to play your own hosted bot, play as a guest"
        );
        ensure!(
            rules.seats == 2 || game.engine.has_house(),
            "{} has no house bots for the other seats",
            game.name
        );
        ensure!(
            coordinator.slot_pool.capacity() > 0,
            "no worker is connected to run {opponent}'s bot; try again later"
        );
        let queued = Message::Queued {
            ticket: id,
            game: game.name,
            waiting: 1,
            seats: rules.seats,
        };
        let pairing = Pairing::new(rules, Venue::Challenge, vec![ticket], Level::Strong);
        let pairing = pairing.with_hosted([(bot.name.clone(), bot.number)]);
        state.roster.send(self.id, queued);
        self.begin_waiting(&mut state, game, "a challenge");
        drop(state);
        let waiting = tokio::spawn(async move {
            let claim = coordinator.slot_pool.claim(Priority::Challenge);
            if let Ok(slots) = claim.ask(1, 1).await {
                coordinator.start_hosted_match(pairing, slots);
            }
        });
        self.wait = Some(Wait {
            ticket: id,
            tournament: None,
            _challenge: Some(AbortOnDropHandle::new(waiting)),
        });
        Ok(id)
    }

    /// Waits for the tournament, which may be busy pairing a round.
    pub async fn join_tournament(
        &mut self,
        game: &'static Game,
        name: &Name,
    ) -> anyhow::Result<TicketId> {
        let tournament = self.coordinator.tournament(name)?;
        self.tickets_taken += 1;
        let ticket = self.ticket(game, &self.coordinator.state());
        let id = ticket.id;
        tournament.arrive(ticket, game).await?;
        let occupation = Occupation::Waiting {
            game: game.name,
            place: "a tournament",
        };
        self.coordinator
            .state()
            .roster
            .set_occupation(self.id, occupation);
        self.wait = Some(Wait {
            ticket: id,
            tournament: Some(tournament),
            _challenge: None,
        });
        Ok(id)
    }

    fn ticket(&self, game: &Game, state: &State) -> Ticket {
        let name = self.playing_name();
        Ticket {
            id: TicketId {
                connection: self.id,
                number: self.tickets_taken,
            },
            is_registered: self.is_registered(),
            rating: state.accounts.rating(&name, game.name).rating,
            name,
            since: self.coordinator.uptime.now(),
        }
    }

    /// Ends the wait, if there is one.
    pub fn leave(&mut self) {
        let Some(wait) = self.wait.take() else { return };
        let mut state = self.coordinator.state();
        match wait.tournament {
            Some(tournament) => tournament.depart(self.playing_name(), wait.ticket),
            None => {
                state.lobby.leave(wait.ticket);
                self.coordinator.follow_lobby(&mut state);
            }
        }
        state.roster.set_occupation(self.id, Occupation::Idle);
    }

    /// The wait has ended in a match.
    pub fn use_ticket(&mut self) {
        self.wait = None;
    }

    /// Returns the secret with which another connection can resume this one.
    pub fn allow_resuming(&self, round_trip: RoundTrip) -> String {
        let token = fresh_token();
        self.coordinator.state().roster.set_resuming(
            self.id,
            Resuming {
                secret_hash: hash(&token),
                round_trip,
            },
        );
        format!("{}-{token}", self.id)
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.leave();
        self.coordinator.state().roster.close(self.id);
    }
}

impl Coordinator {
    pub fn has_resumable_sessions(&self) -> bool {
        self.state().roster.has_resumable()
    }

    /// The connection whose secret this is.
    pub fn find_resumable(&self, secret: &str) -> Option<u64> {
        let (id, token) = secret.split_once('-')?;
        let id = id.parse().ok()?;
        self.state().roster.has_secret(id, token).then_some(id)
    }

    pub fn resume(&self, connection: u64, resumption: Resumption) {
        self.state()
            .roster
            .send(connection, Message::Resume(Box::new(resumption)));
    }
}

fn check_allowed(name: &Name, state: &State) -> Result<(), NameRefusal> {
    if name.is_reserved() {
        Err(NameRefusal::Reserved)
    } else if state.accounts.is_banned(name) {
        Err(NameRefusal::Banned(name.clone()))
    } else {
        Ok(())
    }
}
