//! A session outside a match: logging in, asking to play, and waiting.

use std::future::poll_fn;
use std::task::{Context, Poll};

use futures::StreamExt;
use matchline_protocol::Control;
use tokio::sync::oneshot;

use super::command::Command;
use super::roster::Message;
use super::session::{Session, Stage, Style};
use super::wish::Wish;
use crate::config::Speaks;
use crate::lobby::TicketId;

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
    pub async fn greet(mut self: Box<Self>, speaks: Speaks) {
        if let Speaks::Raw(game) = speaks {
            self.style = Style::Raw;
            if self.play(Wish::public(game)).await.is_err() {
                return self.close();
            }
        } else {
            let text = "Welcome to Matchline. Type help, or practice pentago to play right away.";
            self.tell(&Control::new("hello").with("protocol", 1).text(text));
        }
        self.linger().await;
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
                Some(Happening::Command(command)) => self.obey(command).await,
                Some(Happening::Message(Message::Kick)) => break self.kick(),
                Some(Happening::Message(Message::Closing | Message::Abort)) => break self.unqueue("shutdown"),
                Some(Happening::Message(message)) => self.heed(message, &mut call),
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
        // Answers pile up while there is input, so that they leave in one write, but never past the limit.
        if self.link.backlog() > self.hub.config.limits.unread_bytes {
            self.flush(cx);
        }
        // A message must never wait behind input.
        if call.is_none()
            && let Poll::Ready(Some(message)) = self.messages.poll_next_unpin(cx)
        {
            return Poll::Ready(Happening::Message(message));
        }
        if (call.is_none() || *has_waited)
            && let Poll::Ready(command) = self.poll_command(cx)
        {
            return Poll::Ready(command.map_or(Happening::InputEnded, Happening::Command));
        }
        // Outside a match, only a result that is still on its way is worth waiting for a new connection.
        if self.link.is_broken() && !self.may_miss_result {
            return Poll::Ready(Happening::InputEnded);
        }
        if let Some((_, handover)) = call.take() {
            return Poll::Ready(Happening::Ready(handover));
        }
        // On a busy server the match is often made within this turn, and then all the answers leave in one write.
        match std::mem::replace(has_waited, true) || self.stage == Stage::Idle {
            true => self.flush(cx),
            false => cx.waker().wake_by_ref(),
        }
        Poll::Pending
    }

    /// A message about a ticket that the session no longer holds is stale.
    fn heed(&mut self, message: Message, call: &mut Call) {
        match message {
            Message::About(ticket, line) if self.holds(ticket) => self.tell(&line),
            Message::Unqueued(ticket, reason) if self.holds(ticket) => self.unqueue(reason),
            Message::Resume(wire, got) => self.link.resume(*wire, got),
            Message::Story(ticket, text) if self.holds(ticket) => self.explain(text),
            Message::Watched(ticket, line) if self.holds(ticket) => {
                self.tell(&line);
                self.leave();
            }
            Message::Seated(ticket, handover) if self.holds(ticket) => {
                self.link.insist();
                *call = Some((ticket, handover));
            }
            _ => {}
        }
    }

    fn holds(&self, ticket: TicketId) -> bool {
        matches!(self.stage, Stage::Waiting(own) | Stage::Watching(own) if own == ticket)
    }

    async fn obey(&mut self, command: Command) {
        self.may_miss_result &= command == Command::Hangup;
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
                Err(Control::error("waiting", "you are waiting for a match, or watching one; type leave first"))
            }
            Command::Login(name, token) => self.login(&name, token.as_deref()),
            Command::Register(name) => self.register(&name).await,
            Command::Manual(on) => {
                self.manual = on;
                Ok(Control::new("ok").with("manual", if on { "on" } else { "off" }))
            }
            Command::Resumable => return self.become_resumable(),
            Command::Resume(secret, got) => return self.resume(&secret, got).unwrap_or_else(|error| self.tell(&error)),
            Command::Watch(id) => self.watch(id).await,
            Command::Play(words) => self.ask_to_play(&words, false).await,
            Command::Practice(words) => self.ask_to_play(&words, true).await,
            Command::Help(_) | Command::Games | Command::Who | Command::Quit => return,
        };
        self.answer(answer);
    }

    async fn ask_to_play(&mut self, words: &[String], practice: bool) -> Result<Control, Control> {
        let wish = Wish::parse(words, practice)?;
        self.manual |= practice;
        self.play(wish).await
    }
}
