//! A session outside a match: it waits for commands, for messages and for the call to a match.

mod commands;

use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::{Context, Poll};
use std::time::Instant;

use futures::StreamExt;
use matchline_protocol::Control;

use super::booking::Booking;
use super::client::{Client, GameLines};
use super::command::Command;
use super::inbox::Violation;
use super::person::challenges::{self, report_challenges};
use super::watch::{Watch, WatchEvent};
use crate::lobby::{Dismissal, TicketId};
use crate::server::coordinator::{Channel, Handover, Message};

pub struct BetweenMatches<'a> {
    client: &'a mut Client,
    stage: Stage,
    /// Commands that a person had typed behind the last moves of a match.
    typed_ahead: VecDeque<String>,
}

/// A call to a match that the client is about to answer.
pub struct SeatCall {
    pub booking: Booking,
    pub handover: Handover,
}

enum Stage {
    Idle {
        /// The client has been sent a result, and has sent no command since to show that it
        /// arrived.
        may_miss_result: bool,
    },
    Waiting(Box<Waiting>),
    Watching(Watch),
}

struct Waiting {
    booking: Booking,
    /// The match that the client has been called to.
    call: Option<Handover>,
    /// Whether the task has yielded since the `play`. Until then, no input is read ahead of a call:
    /// what follows a `play` that is paired at once belongs to the match.
    has_yielded: bool,
}

enum SessionEvent {
    Message(Message),
    Watch(WatchEvent),
    Command(Command),
    InputEnded,
    /// The client has been read once more since it was called to a match, and is still there.
    ReadyToSit(Handover),
    IdleTooLong,
}

const IDLE: Stage = Stage::Idle {
    may_miss_result: false,
};

impl<'a> BetweenMatches<'a> {
    pub fn newcomer(client: &'a mut Client) -> Self {
        Self {
            client,
            stage: IDLE,
            typed_ahead: VecDeque::new(),
        }
    }

    pub fn after_match(client: &'a mut Client, typed_ahead: VecDeque<String>) -> Self {
        Self {
            client,
            stage: Stage::Idle {
                may_miss_result: true,
            },
            typed_ahead,
        }
    }

    pub fn waiting(client: &'a mut Client, booking: Booking) -> Self {
        Self {
            client,
            stage: Stage::waiting(booking),
            typed_ahead: VecDeque::new(),
        }
    }

    /// Runs until the client is to take a seat. `None` means that the session is over.
    pub async fn run(mut self) -> Option<SeatCall> {
        report_challenges(self.client);
        loop {
            match self.next_event().await {
                SessionEvent::ReadyToSit(handover) => {
                    let Stage::Waiting(waiting) = self.stage else {
                        return None;
                    };
                    let booking = waiting.booking;
                    return Some(SeatCall { booking, handover });
                }
                SessionEvent::Command(Command::Quit) => {
                    self.client.tell(&Control::new("ok"));
                    return None;
                }
                // Boxed, so that the task of a client that only waits stays small.
                SessionEvent::Command(command) => Box::pin(self.run_command(command)).await,
                SessionEvent::Message(Message::Kick) => {
                    self.client.kick();
                    return None;
                }
                SessionEvent::Message(Message::Closing) => {
                    self.unqueue(Dismissal::Shutdown);
                    return None;
                }
                SessionEvent::Message(Message::ChallengesChanged) => self.report_challenges(),
                SessionEvent::Message(message) => self.handle_message(message),
                SessionEvent::Watch(WatchEvent::Story(text)) => self.client.explain(text),
                SessionEvent::Watch(WatchEvent::End(line)) => {
                    self.client.tell(&line);
                    self.leave();
                }
                SessionEvent::InputEnded => return None,
                SessionEvent::IdleTooLong => {
                    let idle = humantime::format_duration(self.client.services.config.limits.idle);
                    let description = format!("sent no command for {idle}");
                    self.client
                        .stop_reading(Violation::new("idle", description));
                    return None;
                }
            }
        }
    }

    async fn next_event(&mut self) -> SessionEvent {
        let services = self.client.services.clone();
        let is_idle = matches!(self.stage, Stage::Idle { .. });
        let next = poll_fn(|cx| self.poll_event(cx, services.uptime.now()));
        if is_idle {
            services
                .uptime
                .timeout(services.config.limits.idle, next)
                .await
                .unwrap_or(SessionEvent::IdleTooLong)
        } else {
            next.await
        }
    }

    fn poll_event(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<SessionEvent> {
        // Answers pile up while there is input, so that they leave in one write, but never past the
        // limit.
        if self.client.has_too_much_unread() {
            self.client.flush(cx, now);
        }
        let (is_called, has_yielded) = match &self.stage {
            Stage::Waiting(waiting) => (waiting.call.is_some(), waiting.has_yielded),
            _ => (false, false),
        };
        // A message must never wait behind input.
        let channel = self.channel();
        if !is_called && let Some(message) = self.client.next_message(cx, channel.as_ref(), now) {
            return Poll::Ready(SessionEvent::Message(message));
        }
        if let Stage::Watching(watch) = &mut self.stage
            && let Poll::Ready(Some(event)) = watch.events.poll_next_unpin(cx)
        {
            return Poll::Ready(SessionEvent::Watch(event));
        }
        if (!is_called || has_yielded)
            && let Poll::Ready(command) = self.poll_command(cx, now)
        {
            return Poll::Ready(command.map_or(SessionEvent::InputEnded, SessionEvent::Command));
        }
        if self.client.link.is_broken() && !self.is_worth_resuming() {
            return Poll::Ready(SessionEvent::InputEnded);
        }
        if let Stage::Waiting(waiting) = &mut self.stage {
            if let Some(handover) = waiting.call.take() {
                return Poll::Ready(SessionEvent::ReadyToSit(handover));
            }
            // On a busy server the match is often made within one turn, and then all the answers
            // leave in one write.
            if !waiting.has_yielded {
                waiting.has_yielded = true;
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
        }
        self.client.flush(cx, now);
        Poll::Pending
    }

    /// Where the client talks and listens, if anywhere.
    fn channel(&self) -> Option<Channel> {
        match (self.client.table, &self.stage) {
            (Some(id), _) => Some(Channel::Table(id)),
            (None, Stage::Waiting(waiting)) => waiting.booking.channel.clone(),
            (None, Stage::Idle { .. } | Stage::Watching(_)) => Some(Channel::Lobby),
        }
    }

    /// Whether the session has something that a new one could not get back: a result that is on
    /// its way, or a person's table, challenge or other wait outside a room.
    fn is_worth_resuming(&self) -> bool {
        let waits_in_lobby = match &self.stage {
            Stage::Idle {
                may_miss_result: true,
            } => return true,
            Stage::Waiting(waiting) => waiting.booking.channel == Some(Channel::Lobby),
            Stage::Idle { .. } | Stage::Watching(_) => false,
        };
        let client = &self.client;
        client.is_person()
            && (waits_in_lobby || client.table.is_some() || !client.known_challengers.is_empty())
    }

    fn poll_command(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<Option<Command>> {
        while let Some(line) = self.typed_ahead.pop_front() {
            if let Some(command) = self.client.read_command(&line) {
                return Poll::Ready(Some(command));
            }
        }
        let inbox = match &mut self.stage {
            Stage::Waiting(waiting) => Some(&mut waiting.booking.inbox),
            _ => None,
        };
        let game_lines = GameLines {
            in_match: false,
            inbox,
        };
        self.client.poll_command(cx, game_lines, now)
    }

    fn handle_message(&mut self, message: Message) {
        let Stage::Waiting(wait) = &mut self.stage else {
            return;
        };
        let holds = |ticket: TicketId| ticket == wait.booking.ticket;
        match message {
            Message::Queued {
                ticket,
                game,
                waiting,
                seats,
            } if holds(ticket) => {
                let queued = Control::new("queued")
                    .with("game", game)
                    .with("waiting", waiting)
                    .with("seats", seats);
                self.client.tell(&queued);
                if let Some(note) = wait.booking.waiting_note.take()
                    && waiting < seats
                {
                    self.client.knows_house_wait |= wait.booking.is_in_public_queue;
                    self.client.tell(&note);
                }
            }
            Message::Dismissed { ticket, reason } if holds(ticket) => self.unqueue(reason),
            Message::Seated(ticket, handover) if holds(ticket) => {
                self.client.link.force_next_read();
                wait.call = Some(handover);
            }
            _ => {}
        }
    }

    /// A client that waits for a public or a tournament match may be a bot, so it is told of
    /// challenges only afterwards.
    fn report_challenges(&mut self) {
        if self.channel().is_some() {
            report_challenges(self.client);
        }
    }

    /// Ends the waiting or the watching, if there is any.
    fn leave(&mut self) {
        self.client.presence.leave();
        self.client.set_open_game(None);
        self.stage = IDLE;
        self.report_challenges();
    }

    /// Ends the wait, if there is one, and tells the client why.
    fn unqueue(&mut self, reason: Dismissal) {
        if let Stage::Waiting(_) = self.stage {
            self.leave();
            let mut line = Control::new("unqueued").with("reason", reason.word());
            if let Some(text) = challenges::explain_dismissal(reason) {
                line = line.text(text);
            }
            self.client.tell(&line);
        }
    }
}

impl Stage {
    fn waiting(booking: Booking) -> Self {
        Self::Waiting(Box::new(Waiting {
            booking,
            call: None,
            has_yielded: false,
        }))
    }

    fn booking(&mut self) -> Option<&mut Booking> {
        match self {
            Self::Waiting(waiting) => Some(&mut waiting.booking),
            Self::Idle { .. } | Self::Watching(_) => None,
        }
    }
}
