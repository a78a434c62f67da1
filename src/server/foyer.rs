//! A session outside a match: logging in, asking to play, and waiting.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll};
use std::time::Instant;

use matchline_protocol::{Control, Name};
use tokio::sync::oneshot;
use tokio::task::unconstrained;

use super::Door;
use super::command::Command;
use super::inbox::Inbox;
use super::roster::{Activity, Message};
use super::session::{Session, Stage, Style};
use super::wish::Wish;
use crate::lobby::{Request, Ticket, TicketId};

type Handover = oneshot::Sender<Box<Session>>;

enum Happening {
    Message(Message),
    Command(Command),
    InputEnded,
    /// The client has been read once more since it was called to a match, and is still there.
    Ready(Handover),
}

/// A match that this session has been called to.
type Call = Option<(TicketId, Handover)>;

impl Session {
    pub fn greet(mut self: Box<Self>, door: Door) {
        match door {
            Door::Lobby => {
                let text = "Welcome to Matchline. Type help, or practice pentago to play right away.";
                self.tell(&Control::new("hello").with("protocol", 1).text(text));
            }
            Door::Raw(game) => {
                self.style = Style::Raw;
                if self.play(Wish { game, request: Request::Public(game) }).is_err() {
                    return self.close();
                }
            }
        }
        self.enter_foyer();
    }

    /// Gives the session a task of its own, until it is seated or closed.
    pub fn enter_foyer(self: Box<Self>) {
        self.hub.sessions.clone().spawn(self.linger());
    }

    async fn linger(mut self: Box<Self>) {
        let idle = self.hub.config.limits.idle;
        // A session that is paired by its own request takes its seat before any more of its input is read.
        let (mut call, mut has_waited): (Call, _) = (None, false);
        loop {
            let may_idle_out = self.stage == Stage::Idle;
            let next = poll_fn(|cx| self.poll_happening(cx, &mut call, &mut has_waited));
            let next = if may_idle_out { tokio::time::timeout(idle, next).await.ok() } else { Some(next.await) };
            match next {
                Some(Happening::Ready(handover)) => return drop(handover.send(self)),
                Some(Happening::Command(Command::Quit)) => break self.tell(&Control::new("ok")),
                Some(Happening::Command(command)) => self.obey(command),
                Some(Happening::Message(Message::About(ticket, line))) if self.holds(ticket) => self.tell(&line),
                Some(Happening::Message(Message::Seated(ticket, handover))) if self.holds(ticket) => {
                    self.link.insist();
                    call = Some((ticket, handover));
                }
                Some(Happening::Message(Message::About(..) | Message::Seated(..))) => {}
                Some(Happening::Message(Message::Closing | Message::Abort)) => break self.unqueue("shutdown"),
                Some(Happening::InputEnded) => break,
                None => break self.cut("idle", format!("sent no command for {}", humantime::format_duration(idle))),
            }
        }
        self.leave();
        self.close();
    }

    fn poll_happening(&mut self, cx: &mut Context<'_>, call: &mut Call, has_waited: &mut bool) -> Poll<Happening> {
        call.take_if(|(ticket, _)| !self.holds(*ticket));
        *has_waited &= self.stage != Stage::Idle;
        // A message must never wait behind input, not even when this task has had its share of the thread.
        if call.is_none()
            && let Poll::Ready(Some(message)) = pin!(unconstrained(self.messages.recv())).poll(cx)
        {
            return Poll::Ready(Happening::Message(message));
        }
        if (call.is_none() || *has_waited)
            && let Poll::Ready(command) = self.poll_command(cx)
        {
            return Poll::Ready(command.map_or(Happening::InputEnded, Happening::Command));
        }
        if let Some((_, handover)) = call.take() {
            return Poll::Ready(Happening::Ready(handover));
        }
        *has_waited = true;
        self.flush(cx);
        Poll::Pending
    }

    fn holds(&self, ticket: TicketId) -> bool {
        self.stage == Stage::Waiting(ticket)
    }

    fn obey(&mut self, command: Command) {
        let Some(command) = self.inform(command) else { return };
        let answer = match command {
            Command::Leave => {
                self.leave();
                Ok(Control::new("ok"))
            }
            Command::Resign | Command::Hangup => {
                Err(Control::error("not-in-match", "you are not in a match; type help"))
            }
            _ if self.stage != Stage::Idle => {
                Err(Control::error("waiting", "you are waiting for a match; type leave first"))
            }
            Command::Login(name) => self.login(&name),
            Command::Manual(on) => {
                self.manual = on;
                Ok(Control::new("ok").with("manual", if on { "on" } else { "off" }))
            }
            Command::Play(words) => Wish::parse(&words, false).and_then(|wish| self.play(wish)),
            Command::Practice(words) => Wish::parse(&words, true).and_then(|wish| {
                self.manual = true;
                self.play(wish)
            }),
            Command::Help(_) | Command::Games | Command::Who | Command::Quit => return,
        };
        self.answer(answer);
    }

    fn login(&mut self, name: &str) -> Result<Control, Control> {
        let name: Name = name.parse().map_err(|error| Control::error("bad-name", error))?;
        if name.is_reserved() {
            return Err(Control::error(
                "bad-name",
                "names that start with guest- or house- are the server's; choose another",
            ));
        }
        let mut state = self.hub.state();
        if state.roster.is_held(&name) && self.name.as_ref() != Some(&name) {
            return Err(Control::error("name-taken", format!("{name} is connected already; choose another name")));
        }
        state.roster.rename(self.id, Some(name.clone()));
        Ok(Control::new("ok").with("name", self.name.insert(name)))
    }

    fn play(&mut self, wish: Wish) -> Result<Control, Control> {
        let name = self.name.clone().unwrap_or_else(|| format!("guest-{}", self.id).parse().expect("a valid name"));
        if let Some(objection) = wish.game.objection_to(name.as_str()) {
            return Err(Control::error("bad-name", objection));
        }
        if self.hub.state().closing {
            return Err(Control::error("shutdown", "the server is stopping; try again when it is back"));
        }
        let (game, place, is_casual) = (wish.game, wish.place(), wish.is_casual());
        let house_pass = wish.request.calls_house().then(|| self.hub.house_gate.admit(self.link.address)).transpose();
        let house_pass = house_pass.map_err(|_| {
            Control::error("server-full", "your address has all the house matches that it may; finish one first")
        })?;
        self.tickets += 1;
        let id = TicketId { connection: self.id, number: self.tickets };
        let ticket = Ticket { id, name: name.clone(), rating: 0.0, since: Instant::now() };
        let joined = self.hub.with_lobby(|lobby, now| lobby.join(ticket, wish.request, now));
        joined.map_err(|refusal| Control::error(refusal.code(), refusal))?;
        if !is_casual && (std::mem::take(&mut self.manual) || self.style == Style::Person) {
            self.explain("Public matches have no manual play: the clock is a bot's, and a mistake loses.");
            self.explain("To play by hand, type leave, and then practice GAME.");
        }
        (self.stage, self.inbox, self.house_pass) = (Stage::Waiting(id), Inbox::default(), house_pass);
        self.keeps_blank_lines = game.blank_answers || self.manual;
        let mut state = self.hub.state();
        state.roster.set_activity(self.id, Activity::Waiting { game: game.name, place });
        if self.name.is_none() {
            state.roster.rename(self.id, Some(name.clone()));
        }
        Ok(Control::new("ok").with("name", self.name.insert(name)))
    }

    /// Ends the wait, if there is one.
    pub fn leave(&mut self) {
        if let Stage::Waiting(ticket) = self.stage {
            self.hub.with_lobby(|lobby, _| lobby.leave(ticket));
            self.become_idle();
        }
    }

    /// Ends the wait, if there is one, and tells the client why.
    pub fn unqueue(&mut self, reason: &str) {
        if self.stage != Stage::Idle {
            self.leave();
            self.tell(&Control::new("unqueued").with("reason", reason));
        }
    }

    pub fn become_idle(&mut self) {
        (self.stage, self.inbox, self.house_pass) = (Stage::Idle, Inbox::default(), None);
        self.hub.state().roster.set_activity(self.id, Activity::Idle);
    }
}
