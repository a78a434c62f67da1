//! Puts a session where it wants to wait, and takes it out again.

use std::time::Instant;

use anyhow::ensure;
use matchline_protocol::{Control, Name};

use super::inbox::Inbox;
use super::roster::{Activity, Message};
use super::session::{Session, Stage, Style};
use super::wish::{Place, Wish};
use crate::games::Game;
use crate::lobby::{Request, Ticket, TicketId};

impl Session {
    pub async fn play(&mut self, Wish { game, place }: Wish) -> Result<Control, Control> {
        let ticket = self.ticket(game)?;
        let (id, name) = (ticket.id, ticket.name.clone());
        // A room's name is all that keeps strangers out, so `who` does not tell it.
        let (shown, is_casual) = match place {
            Place::Tournament(_) => ("a tournament", false),
            Place::Lobby(Request::Public(_)) => ("the public queue", false),
            Place::Lobby(_) => ("a room", true),
        };
        match place {
            Place::Lobby(request) => self.join_lobby(ticket, request)?,
            Place::Tournament(tournament) => self.join_tournament(ticket, game, tournament).await?,
        }
        if !is_casual && (std::mem::take(&mut self.manual) || self.style == Style::Person) {
            self.explain("Public matches have no manual play: the clock is a bot's, and a mistake loses.");
            self.explain("To play by hand, type leave, and then practice GAME.");
        }
        (self.stage, self.inbox) = (Stage::Waiting(id), Inbox::default());
        self.keeps_blank_lines = game.blank_answers || self.manual;
        let mut state = self.hub.state();
        state.roster.set_activity(self.id, Activity::Waiting { game: game.name, place: shown });
        if self.name.is_none() {
            state.roster.rename(self.id, Some(name.clone()));
        }
        Ok(Control::new("ok").with("name", self.name.insert(name)))
    }

    fn ticket(&mut self, game: &Game) -> Result<Ticket, Control> {
        let name = self.name.clone().unwrap_or_else(|| format!("guest-{}", self.id).parse().expect("a valid name"));
        if let Some(objection) = game.objection_to(name.as_str()) {
            return Err(Control::error("bad-name", objection));
        }
        self.hub.check_storage()?;
        let id = self.next_ticket();
        let state = self.hub.state();
        if state.closing {
            return Err(Control::error("shutdown", "the server is stopping; try again when it is back"));
        }

        Ok(Ticket { id, rating: state.accounts.rating(&name, game.name), name, since: Instant::now() })
    }

    pub fn next_ticket(&mut self) -> TicketId {
        self.tickets += 1;
        TicketId { connection: self.id, number: self.tickets }
    }

    fn join_lobby(&mut self, ticket: Ticket, request: Request) -> Result<(), Control> {
        let crowded =
            |_| Control::error("server-full", "your address has all the house matches that it may; finish one first");
        let house_pass = request
            .calls_house()
            .then(|| self.hub.house_gate.admit(self.link.address()))
            .transpose()
            .map_err(crowded)?;
        let joined = self.hub.with_lobby(|lobby, now| lobby.join(ticket, request, now));
        joined.map_err(|refusal| Control::error(refusal.code(), refusal))?;
        (self.house_pass, self.tournament) = (house_pass, None);
        Ok(())
    }

    async fn join_tournament(&mut self, ticket: Ticket, game: &'static Game, name: Name) -> Result<(), Control> {
        if !self.is_registered {
            return Err(Control::error(
                "tournament",
                "tournaments are for registered names; register, or give the adapter --name",
            ));
        }
        let hub = self.hub.clone();
        let arrival = self.hub.director.with(name.clone(), move |tournament, now| {
            ensure!(
                tournament.plan.game == game.name,
                "{} is a {} tournament",
                tournament.plan.name,
                tournament.plan.game
            );
            let (id, (waiting, seats)) = (ticket.id, tournament.crowd());
            tournament.arrive(ticket, now)?;
            hub.state().roster.send(id.connection, Message::queued(id, game.name, waiting + 1, seats));
            Ok(())
        });
        arrival.await.map_err(|why| Control::error("tournament", why))?;
        self.tournament = Some(name);
        Ok(())
    }

    /// Ends the waiting or the watching, if there is any.
    pub fn leave(&mut self) {
        if let Stage::Watching(_) = self.stage {
            (self.stage, self.watching) = (Stage::Idle, None);
        }
        let Stage::Waiting(ticket) = self.stage else { return };
        match self.tournament.take().zip(self.name.clone()) {
            Some((tournament, name)) => {
                self.hub.director.tell(tournament, move |tournament, now| tournament.depart(&name, ticket, now))
            }
            None => self.hub.with_lobby(|lobby, _| lobby.leave(ticket)),
        }
        self.become_idle();
    }

    /// Ends the wait, if there is one, and tells the client why.
    pub fn unqueue(&mut self, reason: &str) {
        if matches!(self.stage, Stage::Waiting(_)) {
            self.leave();
            self.tell(&Control::new("unqueued").with("reason", reason));
        }
    }

    pub fn become_idle(&mut self) {
        (self.stage, self.inbox) = (Stage::Idle, Inbox::default());
        (self.house_pass, self.holding) = Default::default();
        self.hub.state().roster.set_activity(self.id, Activity::Idle);
    }
}
