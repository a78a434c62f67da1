//! A client in a match.

use std::collections::VecDeque;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use matchline_protocol::{Control, quote};
use tokio::sync::oneshot;

use super::booking::Booking;
use super::client::{Client, GameLines, Style};
use super::command::Command;
use super::person::by_hand::ByHand;
use super::person::last_match::LastMatch;
use super::person::talk::say;
use crate::games::{Guide, Screen};
use crate::runner::{Input, MatchStart, Notice, Pace, Seat};
use crate::server::coordinator::{Channel, Message};
use crate::server::player::Player;

/// Half of what an adapter lets its bot be ahead.
const LINES_PER_RECEIPT: usize = 128;
const OVERDUE_BY_HAND: &str = "your first reply is overdue, on a bot's clock. To play by hand, \
                               type @resign, then manual on, and play in a room or against the \
                               house";

pub struct RemoteSeat {
    client: Box<Client>,
    booking: Booking,
    give_back: oneshot::Sender<(Box<Client>, Aftermath)>,
    by_hand: Option<ByHand>,
    /// The match goes on without it.
    is_out: bool,
    /// The client has said that no more game lines will come.
    hung_up: bool,
    /// Takes effect after a reply that came before it.
    is_resigning: bool,
    /// It has been told why its result is late.
    has_news: bool,
    /// Each kind of warning is given once in a match.
    warned: Vec<&'static str>,
    early_line_warning: Option<&'static str>,
    /// How many of its lines have been taken, if the client is to be told.
    lines_taken: Option<usize>,
}

/// What a client takes back from its seat.
pub enum Aftermath {
    Played { typed_ahead: VecDeque<String> },
    CalledOff(Box<Booking>),
}

impl RemoteSeat {
    pub fn new(
        client: Box<Client>,
        booking: Booking,
        give_back: oneshot::Sender<(Box<Client>, Aftermath)>,
    ) -> Self {
        Self {
            client,
            booking,
            give_back,
            by_hand: None,
            is_out: false,
            hung_up: false,
            is_resigning: false,
            has_news: false,
            warned: Vec::new(),
            early_line_warning: None,
            lines_taken: None,
        }
    }

    /// There is talk only in manual play, which no rated match has.
    fn channel(&self) -> Option<Channel> {
        let current = self.client.last_match.as_ref()?;
        self.by_hand.is_some().then_some(Channel::Match(current.id))
    }

    fn heed_messages(&mut self, cx: &mut Context<'_>, now: Instant) {
        let channel = self.channel();
        while let Some(message) = self.client.next_message(cx, channel.as_ref(), now) {
            if let Message::Kick = message {
                self.booking.inbox.clear();
                self.client.kick();
            }
        }
    }

    fn next_input(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Option<Input> {
        self.heed_messages(cx, now);
        // A guide may answer for a person all match long, and the connection must be attended to
        // all the same.
        if self
            .by_hand
            .as_ref()
            .is_some_and(|by_hand| by_hand.standing_answer.is_some())
        {
            self.read(cx, now);
        }
        // A line that is in the inbox came before any command that is not yet read.
        let mut reply = self.next_reply(asked);
        if reply.is_none() {
            self.read(cx, now);
            reply = self.next_reply(asked);
        }
        if let Some(line) = reply {
            self.count_taken_line();
            Some(Input::Line(line))
        } else if self.is_resigning {
            self.is_resigning = false;
            Some(Input::Resigned)
        } else {
            None
        }
    }

    fn count_taken_line(&mut self) {
        if let Some(taken) = &mut self.lines_taken {
            *taken += 1;
            if taken.is_multiple_of(LINES_PER_RECEIPT) {
                self.client
                    .tell(&Control::new("taken").with("lines", taken));
            }
        }
    }

    fn read(&mut self, cx: &mut Context<'_>, now: Instant) {
        // A person who is out may still type commands without the `@`.
        let keeps_lines = !self.is_out || self.client.manual;
        loop {
            let game_lines = GameLines {
                in_match: true,
                inbox: keeps_lines.then_some(&mut self.booking.inbox),
            };
            let Poll::Ready(Some(command)) = self.client.poll_command(cx, game_lines, now) else {
                return;
            };
            self.obey(command);
        }
    }

    fn next_reply(&mut self, asked: bool) -> Option<String> {
        if self.by_hand.is_some() {
            self.next_typed_reply(asked)
        } else if asked {
            self.booking.inbox.pop()
        } else {
            None
        }
    }

    /// Works through what a person has typed, where commands need no `@`.
    fn next_typed_reply(&mut self, asked: bool) -> Option<String> {
        if asked && let Some(answer) = self.by_hand.as_mut()?.standing_answer.take() {
            return Some(answer);
        }
        while !self.is_resigning {
            let by_hand = self.by_hand.as_mut()?;
            let inbox = &mut self.booking.inbox;
            let is_command = by_hand.is_command(&self.client, inbox.first()?, asked);
            if !is_command && !asked && !self.is_out {
                let urgent = by_hand.hold(&mut self.client, inbox)?;
                if let Some(command) = self.client.read_command(&urgent) {
                    self.obey(command);
                }
                continue;
            }
            let (line, was_held) = by_hand.pop(inbox)?;
            if is_command {
                if let Some(command) = self.client.read_command(&line) {
                    self.obey(command);
                }
            } else if asked {
                if was_held {
                    let text = format!("Playing what you typed earlier: {}", quote(&line));
                    self.client
                        .tell(&Control::new("info").with("playing", "held").text(text));
                }
                by_hand.may_have_meant_talk = matches!(Command::parse(&line), Ok(Command::Say(text)) if text.starts_with(char::is_alphabetic));
                match by_hand.guide.interpret(&line) {
                    Ok(reply) => return Some(reply),
                    Err(why) => self.notify(Notice::TryAgain(&why)),
                }
            }
        }
        None
    }

    /// For a line that failed as a move, in a game that has a `say` of its own.
    fn point_to_talk(&mut self) {
        let may_have_meant_talk = self
            .by_hand
            .as_ref()
            .is_some_and(|by_hand| by_hand.may_have_meant_talk);
        if may_have_meant_talk
            && self.client.services.config.chat.enabled
            && self.channel().is_some()
        {
            self.client
                .explain("To talk to the people in this match, type: @say TEXT");
        }
    }

    fn obey(&mut self, command: Command) {
        if self.client.inform(&command) {
            return;
        }
        if self.is_out && matches!(command, Command::Say(_)) {
            self.client.tell(&Control::error(
                "no-chat",
                "you are out, and could give secrets away; wait for the end",
            ));
            return;
        }
        if let Command::Say(text) = &command {
            let channel = self.channel();
            let (Ok(line) | Err(line)) = say(&mut self.client, channel.as_ref(), text);
            self.client.tell(&line);
            return;
        }
        if let (Command::Undo, Some(by_hand)) = (&command, &mut self.by_hand) {
            self.client
                .tell(&Control::new("ok").with("dropped", by_hand.undo(&mut self.booking.inbox)));
            return;
        }
        if !matches!(command, Command::Resign | Command::Hangup | Command::Quit) {
            self.client.tell(&Control::error(
                "in-match",
                "you are in a match; play it out, or type @resign",
            ));
            return;
        }
        self.client.tell(&Control::new("ok"));
        match command {
            Command::Resign => self.is_resigning = true,
            Command::Hangup => self.hung_up = true,
            _ => self.client.quit(),
        }
    }
}

impl Player for RemoteSeat {
    fn round_trip(&mut self) -> Option<Duration> {
        *self.client.link.lifeline()?.round_trip.lock()
    }

    fn start(&mut self, start: &MatchStart<'_>) {
        let game = start.rules.game;
        self.client.tell(&start.line());
        self.client.presence.use_ticket();
        self.client.command_rate.match_began();
        if let Some(lifeline) = self.client.link.lifeline() {
            lifeline.renew_grace();
            // Where a reply may have many lines, an adapter cannot tell from the prompts how far
            // ahead its bot is.
            self.lines_taken = game.has_referee_program().then_some(0);
        }
        if self.client.style() == Style::Program {
            self.early_line_warning = game.early_line_warning;
            self.client.last_match = None;
        } else {
            let this_match = LastMatch::new(start);
            if !this_match.opponents().is_empty() {
                self.booking.lonely_note = None;
            }
            self.client.last_match = Some(this_match);
        }
    }

    fn set_guide(&mut self, guide: Box<dyn Guide>) {
        self.by_hand = Some(ByHand::new(guide));
    }

    fn explain(&mut self, text: &str) {
        self.client.explain(text);
        self.has_news = true;
    }

    fn keep_alive(&mut self, cx: &mut Context<'_>, now: Instant) {
        self.heed_messages(cx, now);
        self.client.link.keep_alive(cx, now);
        // A match's last lines otherwise wait, and leave with its result in one write.
        if self.has_news {
            self.client.flush(cx, now);
        }
    }

    fn dismiss(mut self: Box<Self>, end: &Control, epilogue: &str) {
        let mut typed_ahead = VecDeque::new();
        if self.client.manual {
            self.client.explain(epilogue);
            while let Some(line) = self.booking.inbox.pop() {
                // What was meant for the table must not be said in the lobby.
                if self.client.is_bare_command(&line)
                    && !matches!(Command::parse(&line), Ok(Command::Say(_)))
                {
                    typed_ahead.push_back(line);
                }
            }
        }
        self.client.tell(end);
        self.client.command_rate.match_ended();
        // The booking's passes are given up before the client can ask for another match.
        drop(self.booking);
        let _ = self
            .give_back
            .send((self.client, Aftermath::Played { typed_ahead }));
    }

    fn call_off(self: Box<Self>) {
        let _ = self
            .give_back
            .send((self.client, Aftermath::CalledOff(Box::new(self.booking))));
    }
}

impl Seat for RemoteSeat {
    fn send(&mut self, lines: &str, prompted: bool) {
        if lines.is_empty() && !prompted {
            return;
        }
        if let Some(text) = self.early_line_warning
            && prompted
            && self.booking.inbox.first().is_some()
        {
            self.notify(Notice::Warning {
                kind: "early-line",
                text,
            });
        }
        if let Some(by_hand) = &mut self.by_hand {
            let mut screen = Screen::default();
            by_hand.standing_answer = by_hand.guide.present(lines, prompted, &mut screen);
            self.client.link.send(screen.as_str());
            if prompted && by_hand.standing_answer.is_none() {
                by_hand.awaited.clear();
                if let Some(note) = self.booking.lonely_note.take() {
                    self.client.tell(&note);
                }
            }
        } else {
            self.client.send_game_lines(lines);
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        let input = self.next_input(cx, asked, now);
        self.client.flush(cx, now);
        if let Some(input) = input {
            self.client.credit_reply();
            return Poll::Ready(input);
        }
        if self.booking.inbox.first().is_some() {
            return Poll::Pending;
        }
        match self.client.ended() {
            Some(why) => Poll::Ready(Input::Ended(why.clone())),
            None if self.hung_up => Poll::Ready(Input::program_ended()),
            None => Poll::Pending,
        }
    }

    fn notify(&mut self, notice: Notice<'_>) {
        match notice {
            Notice::Warning { kind, .. } if self.warned.contains(&kind) => {}
            Notice::Warning { kind, text } => {
                self.warned.push(kind);
                let text = if kind == "overdue" && self.client.is_person() {
                    OVERDUE_BY_HAND
                } else {
                    text
                };
                self.client
                    .tell(&Control::new("info").with("warning", kind).text(text));
            }
            Notice::Hints(lines) if self.client.manual => self.client.explain(lines),
            Notice::Hints(_) | Notice::Asked(_) => {}
            Notice::TryAgain(why) => {
                self.client.explain(format_args!("Try again: {why}"));
                self.point_to_talk();
            }
            Notice::Out(reason) => {
                self.is_out = true;
                self.client
                    .tell(&Control::new("out").with("reason", reason));
                if self.client.manual {
                    let text = format!(
                        "You are out ({reason}). The others play on, and then you see how it ended."
                    );
                    self.client.explain(text);
                } else {
                    self.booking.inbox.clear();
                }
            }
        }
    }

    fn waits_for(&mut self, seats: &[usize], has_person: bool, cx: &mut Context<'_>, now: Instant) {
        if let (Some(by_hand), Some(current)) = (&mut self.by_hand, &self.client.last_match)
            && let Some(line) = by_hand.waiting_line(seats, has_person, &current.players)
        {
            self.client.tell(&line);
            self.client.flush(cx, now);
        }
    }

    fn pace(&self) -> Pace {
        if self.client.manual {
            Pace::ByHand
        } else {
            Pace::Timed
        }
    }

    fn excused(&mut self, now: Instant) -> Duration {
        self.client
            .link
            .lifeline()
            .map_or(Duration::ZERO, |lifeline| lifeline.excused(now))
    }

    fn insist(&mut self) {
        self.client.link.insist();
    }

    fn may_be_cut_off(&mut self, now: Instant) -> bool {
        self.client.link.may_be_cut_off(now)
    }

    fn has_left(&self) -> bool {
        self.is_resigning || self.client.ended().is_some() && self.booking.inbox.first().is_none()
    }

    fn may_be_lost_to(&self, stall: Instant, now: Instant) -> bool {
        self.client.link.may_be_lost_to(stall, now)
    }
}
