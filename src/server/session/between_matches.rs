//! A session outside a match: it obeys commands, and waits or watches.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::{Context, Poll};
use std::time::Instant;

use futures::StreamExt;
use matchline_protocol::Control;

use super::booking::{Booking, fill};
use super::client::{Client, GameLines};
use super::command::Command;
use super::inbox::Offence;
use super::keep_alive::pinging;
use super::person::challenges::{self, report_challenges};
use super::person::talk::say;
use super::play_request::Verb;
use super::watch::{News, Watch, watch};
use super::{hosting, lists, login, play_commands, resume};
use crate::lobby::{Dismissal, TicketId};
use crate::server::coordinator::{Channel, Handover, Message};

pub struct BetweenMatches<'a> {
    client: &'a mut Client,
    stage: Stage,
    /// Commands that a person had typed behind the last moves of a match.
    typed_ahead: VecDeque<String>,
}

enum Stage {
    Idle {
        /// It has been told a result, and has sent no command since to show that it heard.
        may_miss_result: bool,
    },
    Waiting(Box<Waiting>),
    Watching(Watch),
}

struct Waiting {
    booking: Booking,
    /// The match that it has been called to.
    call: Option<Handover>,
    /// Whether it has gone to sleep since its `play`. Until then, no input is read ahead of a call:
    /// what follows a `play` that is paired at once belongs to the match.
    has_slept: bool,
}

enum Happening {
    Message(Message),
    News(News),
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

    /// Goes on until the client is to take a seat. `None` means that the session is over.
    pub async fn run(mut self) -> Option<(Booking, Handover)> {
        report_challenges(self.client);
        loop {
            match self.next_happening().await {
                Happening::ReadyToSit(handover) => {
                    let Stage::Waiting(waiting) = self.stage else {
                        return None;
                    };
                    return Some((waiting.booking, handover));
                }
                Happening::Command(Command::Quit) => {
                    self.client.tell(&Control::new("ok"));
                    return None;
                }
                // Boxed, so that a client that only waits takes little room.
                Happening::Command(command) => Box::pin(self.obey(command)).await,
                Happening::Message(Message::Kick) => {
                    self.client.kick();
                    return None;
                }
                Happening::Message(Message::Closing) => {
                    self.unqueue(Dismissal::Shutdown);
                    return None;
                }
                Happening::Message(Message::ChallengesChanged) => self.report_challenges(),
                Happening::Message(message) => self.heed(message),
                Happening::News(News::Story(text)) => self.client.explain(text),
                Happening::News(News::End(line)) => {
                    self.client.tell(&line);
                    self.leave();
                }
                Happening::InputEnded => return None,
                Happening::IdleTooLong => {
                    let idle = humantime::format_duration(self.client.services.config.limits.idle);
                    self.client
                        .cut(Offence::new("idle", format!("sent no command for {idle}")));
                    return None;
                }
            }
        }
    }

    async fn next_happening(&mut self) -> Happening {
        let services = self.client.services.clone();
        let is_idle = matches!(self.stage, Stage::Idle { .. });
        let next = poll_fn(|cx| self.poll_happening(cx, services.uptime.now()));
        if is_idle {
            services
                .uptime
                .timeout(services.config.limits.idle, next)
                .await
                .unwrap_or(Happening::IdleTooLong)
        } else {
            next.await
        }
    }

    fn poll_happening(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<Happening> {
        // Answers pile up while there is input, so that they leave in one write, but never past the
        // limit.
        if self.client.has_too_much_unread() {
            self.client.flush(cx, now);
        }
        let (is_called, has_slept) = match &self.stage {
            Stage::Waiting(waiting) => (waiting.call.is_some(), waiting.has_slept),
            _ => (false, false),
        };
        // A message must never wait behind input.
        if !is_called && let Some(message) = self.client.next_message(cx, self.stage.channel(), now)
        {
            return Poll::Ready(Happening::Message(message));
        }
        if let Stage::Watching(watch) = &mut self.stage
            && let Poll::Ready(Some(news)) = watch.news.poll_next_unpin(cx)
        {
            return Poll::Ready(Happening::News(news));
        }
        if (!is_called || has_slept)
            && let Poll::Ready(command) = self.poll_command(cx, now)
        {
            return Poll::Ready(command.map_or(Happening::InputEnded, Happening::Command));
        }
        // Outside a match, only a result that is still on its way is worth waiting for a new
        // connection.
        if self.client.link.is_broken()
            && !matches!(
                self.stage,
                Stage::Idle {
                    may_miss_result: true
                }
            )
        {
            return Poll::Ready(Happening::InputEnded);
        }
        if let Stage::Waiting(waiting) = &mut self.stage {
            if let Some(handover) = waiting.call.take() {
                return Poll::Ready(Happening::ReadyToSit(handover));
            }
            // On a busy server the match is often made within one turn, and then all the answers
            // leave in one write.
            if !waiting.has_slept {
                waiting.has_slept = true;
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
        }
        self.client.flush(cx, now);
        Poll::Pending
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
        self.client.poll_command(
            cx,
            GameLines {
                in_match: false,
                inbox,
            },
            now,
        )
    }

    fn heed(&mut self, message: Message) {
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
                self.client.tell(
                    &Control::new("queued")
                        .with("game", game)
                        .with("waiting", waiting)
                        .with("seats", seats),
                );
                if let Some(note) = wait.booking.waiting_note.take().filter(|_| waiting < seats) {
                    self.client.knows_house_wait |= note.field("waiting") == Some("queue");
                    self.client.tell(&note);
                }
            }
            Message::Dismissed { ticket, reason } if holds(ticket) => self.unqueue(reason),
            Message::Seated(ticket, handover) if holds(ticket) => {
                self.client.link.insist();
                wait.call = Some(handover);
            }
            _ => {}
        }
    }

    /// Whoever waits for a public or a tournament match may be a bot, and hears of them afterwards.
    fn report_challenges(&mut self) {
        if self.stage.channel().is_some() {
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
            let line = Control::new("unqueued").with("reason", reason.word());
            self.client.tell(&match challenges::explain_ending(reason) {
                Some(text) => line.text(text),
                None => line,
            });
        }
    }

    async fn obey(&mut self, command: Command) {
        // A hangup may have been sent before the result came.
        if matches!(self.stage, Stage::Idle { .. }) && command != Command::Hangup {
            self.stage = IDLE;
        }
        if self.client.inform(&command) {
            return;
        }
        let answer = match command {
            Command::Leave => {
                self.leave();
                Ok(Control::new("ok"))
            }
            Command::Resign | Command::Hangup | Command::Undo => Err(Control::error(
                "not-in-match",
                "you are not in a match; type help",
            )),
            Command::Say(text) => say(self.client, self.stage.channel(), &text),
            Command::Decline(name) => challenges::decline(self.client, name.as_deref()),
            Command::Fill(level) => fill(self.client, self.stage.booking(), level),
            Command::Ratings(game) => {
                let services = &self.client.services;
                match pinging(
                    &mut self.client.link,
                    &services.uptime,
                    lists::ratings(services, &game),
                )
                .await
                {
                    Ok(entries) => return self.client.list(&entries),
                    Err(error) => Err(error),
                }
            }
            Command::Manual(true)
                if let Some(booking) = self.stage.booking().filter(|it| it.allows_manual_play) =>
            {
                booking.inbox.keeps_blank_lines = true;
                self.client.manual = true;
                Ok(Control::new("ok").with("manual", "on"))
            }
            _ if !matches!(self.stage, Stage::Idle { .. }) => Err(Control::error(
                "waiting",
                "you are waiting for a match, or watching one; type leave first",
            )),
            Command::Login(name, token) => login::login(self.client, &name, token.as_deref()),
            Command::Register(name) => login::register(self.client, &name).await,
            Command::Manual(on) => {
                self.client.manual = on;
                Ok(Control::new("ok").with("manual", if on { "on" } else { "off" }))
            }
            Command::Resumable => {
                resume::become_resumable(self.client);
                return;
            }
            Command::Resume(secret, got) => {
                match resume::resume(
                    &mut self.client.link,
                    &self.client.services.coordinator,
                    &secret,
                    got,
                ) {
                    Ok(()) => return,
                    Err(error) => Err(error),
                }
            }
            Command::Hosting => hosting::limits(self.client),
            Command::Submit(game, bytes) => {
                Box::pin(hosting::submit(self.client, &game, bytes)).await
            }
            Command::Log(id) => Box::pin(hosting::log(self.client, id)).await,
            Command::Worker(token, protocol) => {
                match Box::pin(hosting::become_slot(self.client, &token, protocol)).await {
                    Ok(()) => return,
                    Err(error) => Err(error),
                }
            }
            Command::Watch(id) => self.watch(id).await,
            Command::Play(words) => self.play(&words, Verb::Play).await,
            Command::Practice(words) => self.play(&words, Verb::Practice).await,
            Command::Meet(words) => self.play(&words, Verb::Meet).await,
            Command::Challenge(name, words) => {
                let booking = play_commands::challenge(self.client, &name, &words).await;
                self.begin_waiting(booking)
            }
            Command::Accept(name) => {
                let booking = play_commands::accept(self.client, name.as_deref()).await;
                self.begin_waiting(booking)
            }
            Command::Rematch => {
                let booking = play_commands::rematch(self.client).await;
                self.begin_waiting(booking)
            }
            Command::Help(_)
            | Command::Games
            | Command::Who
            | Command::Rooms
            | Command::Tournaments
            | Command::Quit => return,
        };
        let (Ok(line) | Err(line)) = answer;
        self.client.tell(&line);
    }

    async fn watch(&mut self, id: u64) -> Result<Control, Control> {
        let watching = watch(self.client.services.clone(), id);
        self.stage = Stage::Watching(
            pinging(
                &mut self.client.link,
                &self.client.services.uptime,
                watching,
            )
            .await?,
        );
        Ok(Control::new("ok").with("match", id))
    }

    async fn play(&mut self, words: &[String], verb: Verb) -> Result<Control, Control> {
        let booking = play_commands::play(self.client, words, verb).await;
        self.begin_waiting(booking)
    }

    fn begin_waiting(&mut self, booking: Result<Booking, Control>) -> Result<Control, Control> {
        self.stage = Stage::waiting(booking?);
        Ok(Control::new("ok").with("name", self.client.presence.playing_name()))
    }
}

impl Stage {
    fn waiting(booking: Booking) -> Self {
        Self::Waiting(Box::new(Waiting {
            booking,
            call: None,
            has_slept: false,
        }))
    }

    fn channel(&self) -> Option<&Channel> {
        match self {
            Self::Waiting(waiting) => waiting.booking.channel.as_ref(),
            Self::Idle { .. } | Self::Watching(_) => Some(&Channel::Lobby),
        }
    }

    fn booking(&mut self) -> Option<&mut Booking> {
        if let Self::Waiting(waiting) = self {
            Some(&mut waiting.booking)
        } else {
            None
        }
    }
}
