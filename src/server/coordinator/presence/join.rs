//! How a connection starts to wait: in the lobby, for a hosted bot, or in a tournament.

use anyhow::{bail, ensure};
use matchline_protocol::Name;
use tokio_util::task::AbortOnDropHandle;

use super::{Presence, Wait, WaitPlace};
use crate::games::{Game, Level};
use crate::lobby::{
    BotVersion, ChallengeTerms, Pairing, Refusal, Request, Ticket, TicketId, Venue,
};
use crate::server::coordinator::mailbox::Message;
use crate::server::coordinator::roster::Occupation;
use crate::server::coordinator::state::CoordinatorState;

impl Presence {
    pub fn join_lobby(
        &mut self,
        game: &'static Game,
        request: Request,
    ) -> Result<TicketId, Refusal> {
        // A room's name is all that keeps strangers out, so the listings do not tell it.
        let place = match request {
            Request::Public(_) => "the public queue",
            Request::Room(_) | Request::House { .. } => "a room",
            Request::Challenge(_) | Request::Accept(_) => "a challenge",
            Request::AnyChallenge(_) => "an open challenge",
        };
        self.tickets_taken += 1;
        let coordinator = self.coordinator.clone();
        let mut state = coordinator.state();
        let ticket = self.ticket();
        let id = ticket.id;
        let now = ticket.since;
        state.lobby.join(ticket, request, now)?;
        self.coordinator.apply_lobby_decisions(&mut state);
        self.begin_waiting(&mut state, game, place);
        self.wait = Some(Wait {
            ticket: id,
            place: WaitPlace::Lobby,
        });
        Ok(id)
    }

    /// Waits for a slot in which to play someone's hosted bot. House bots take any other seats.
    pub fn challenge_hosted(&mut self, terms: ChallengeTerms) -> anyhow::Result<TicketId> {
        let ChallengeTerms {
            opponent,
            rules,
            yields_first_seat,
        } = terms;
        let game = rules.game;
        self.tickets_taken += 1;
        let coordinator = self.coordinator.clone();
        let mut state = coordinator.state();
        let ticket = self.ticket();
        let id = ticket.id;
        let Some(bot) = coordinator.version_in_play(&state, &opponent, game.name) else {
            bail!("{opponent} no longer has a hosted {} bot", game.name);
        };
        ensure!(
            opponent != ticket.name,
            "no name has two seats; to play your own hosted bot, play as a guest"
        );
        ensure!(
            rules.seats == 2 || game.source.has_house(),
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
        let mut pairing = pairing.with_hosted([BotVersion {
            name: bot.name,
            version: bot.number,
        }]);
        if yields_first_seat {
            pairing.seats.swap(0, 1);
        }
        state.roster.send(self.id, queued);
        self.begin_waiting(&mut state, game, "a challenge");
        drop(state);
        let waiting = tokio::spawn(coordinator.start_hosted_challenge(pairing));
        self.wait = Some(Wait {
            ticket: id,
            place: WaitPlace::HostedChallenge {
                _task: AbortOnDropHandle::new(waiting),
            },
        });
        Ok(id)
    }

    /// Ready once the tournament has answered, which takes a while if it is pairing a round.
    pub async fn join_tournament(
        &mut self,
        game: &'static Game,
        name: &Name,
    ) -> anyhow::Result<TicketId> {
        let tournament = self.coordinator.tournament(name)?;
        self.tickets_taken += 1;
        let ticket = self.ticket();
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
            place: WaitPlace::Tournament(tournament),
        });
        Ok(id)
    }

    fn ticket(&self) -> Ticket {
        Ticket {
            id: TicketId {
                connection: self.id,
                number: self.tickets_taken,
            },
            is_registered: self.is_registered(),
            name: self.playing_name(),
            since: self.coordinator.uptime.now(),
        }
    }

    fn begin_waiting(&mut self, state: &mut CoordinatorState, game: &Game, place: &'static str) {
        let occupation = Occupation::Waiting {
            game: game.name,
            place,
        };
        state.roster.set_occupation(self.id, occupation);
        self.ensure_name(state);
    }
}
