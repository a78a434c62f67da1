//! A client in a match, as the runner's [`Seat`] and the match's [`Player`].

mod input;
mod wake_flag;

use std::collections::VecDeque;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use matchline_protocol::Control;
use tokio::sync::oneshot;

use super::booking::Booking;
use super::client::{Client, ClientKind};
use super::command::Command;
use super::person::by_hand::ByHand;
use super::person::last_match::LastMatch;
use super::person::plain_view;
use crate::games::{Guide, Presentation, Screen};
use crate::net::GraceAccount;
use crate::runner::{Input, MatchStart, Notice, Pace, Seat};
use crate::server::coordinator::{Channel, Message};
use crate::server::player::Player;
use wake_flag::WakeFlag;

const OVERDUE_BY_HAND: &str = "your first reply is overdue, on a bot's clock. To play by hand, \
                               type @resign, then manual on, and play in a room or against the \
                               house";

pub struct RemoteSeat {
    client: Box<Client>,
    booking: Booking,
    give_back: oneshot::Sender<(Box<Client>, SeatOutcome)>,
    by_hand: Option<ByHand>,
    /// Raised while the connection or the mailbox may have something new.
    news: WakeFlag,
    /// Whether the match goes on without this seat.
    is_out: bool,
    /// The client has said that no more game lines will come.
    hung_up: bool,
    /// The client has resigned. That takes effect after any reply that it sent earlier.
    is_resigning: bool,
    /// Stays set once that has taken effect.
    has_resigned: bool,
    /// The client has been told why its result is late, so its output must not wait for the result.
    must_flush: bool,
    /// The kinds of warning that have been given. Each is given once in a match.
    warned: Vec<&'static str>,
    early_line_warning: Option<&'static str>,
    /// How many of the client's lines have been taken, if it is to be sent `@taken`.
    lines_taken: Option<usize>,
}

/// What a client takes back from its seat.
pub enum SeatOutcome {
    Played { typed_ahead: VecDeque<String> },
    CalledOff(Box<Booking>),
}

impl RemoteSeat {
    pub fn new(
        client: Box<Client>,
        booking: Booking,
        give_back: oneshot::Sender<(Box<Client>, SeatOutcome)>,
    ) -> Self {
        Self {
            client,
            booking,
            give_back,
            by_hand: None,
            news: WakeFlag::default(),
            is_out: false,
            hung_up: false,
            is_resigning: false,
            has_resigned: false,
            must_flush: false,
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

    /// Whether a program that owes no reply has nothing to read, write or report.
    fn is_idle(&self, cx: &Context<'_>) -> bool {
        self.news.is_lowered(cx)
            && self.by_hand.is_none()
            && self.client.link.is_flushed()
            && self.client.ended().is_none()
            && !self.hung_up
            && !self.is_resigning
    }

    fn handle_messages(&mut self, cx: &mut Context<'_>, now: Instant) {
        let channel = self.channel();
        while let Some(message) = self.client.next_message(cx, channel.as_ref(), now) {
            if let Message::Kick = message {
                self.booking.inbox.clear();
                self.client.kick();
            }
        }
    }
}

impl Player for RemoteSeat {
    fn round_trip(&mut self) -> Option<Duration> {
        self.client.link.measure_round_trip()
    }

    fn start(&mut self, start: &MatchStart<'_>, counts: bool) {
        let game = start.rules.game;
        self.client.begin_match(game);
        self.client.tell(&start.line());
        if let Some(resume_state) = self.client.link.resume_state() {
            let account = counts.then(|| GraceAccount {
                ledger: self.client.services.grace_ledger.clone(),
                name: start.players[start.seat].clone(),
            });
            resume_state.renew_grace(account);
            // Where a reply may have many lines, an adapter cannot tell from the prompts how far
            // ahead its bot is.
            self.lines_taken = game.has_referee_program().then_some(0);
        }
        if self.client.kind() == ClientKind::Program {
            self.early_line_warning = game.early_line_warning;
            self.client.last_match = None;
        } else {
            let this_match = LastMatch::new(start);
            if !this_match.opponents().is_empty() {
                self.booking.room_filled_note = None;
            }
            self.client.last_match = Some(this_match);
        }
    }

    fn set_guide(&mut self, guide: Box<dyn Guide>) {
        self.by_hand = Some(ByHand::new(guide));
    }

    fn explain(&mut self, text: &str) {
        self.client.explain(text);
        self.must_flush = true;
    }

    fn keep_alive(&mut self, cx: &mut Context<'_>, now: Instant) {
        // The task's own waker takes the place of the flag's.
        self.news.raise();
        self.handle_messages(cx, now);
        self.client.link.keep_alive(cx, now);
        // A match's last lines otherwise wait, and leave with its result in one write.
        if self.must_flush {
            self.client.flush(cx, now);
        }
    }

    fn dismiss(mut self: Box<Self>, end: &Control, epilogue: &str) {
        let mut typed_ahead = VecDeque::new();
        if self.client.manual {
            self.client.explain(epilogue);
            while let Some(line) = self.booking.inbox.pop() {
                // A `say` that was held may have been a move.
                if self.client.is_bare_command(&line)
                    && !matches!(Command::parse(&line), Ok(Command::Say(_)))
                {
                    typed_ahead.push_back(line);
                }
            }
        }
        if let (Some(_), Some(played)) = (&self.by_hand, &self.client.last_match)
            && !played.opponents().is_empty()
        {
            self.client.table = Some(played.id);
        }
        self.client.link.await_no_reply();
        self.client.tell(end);
        self.client.command_rate.match_ended();
        // The booking's passes are given up before the client can ask for another match.
        drop(self.booking);
        let outcome = SeatOutcome::Played { typed_ahead };
        let _ = self.give_back.send((self.client, outcome));
    }

    fn call_off(self: Box<Self>) {
        let outcome = SeatOutcome::CalledOff(Box::new(self.booking));
        let _ = self.give_back.send((self.client, outcome));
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
        if prompted {
            self.client.link.await_reply(!lines.is_empty());
        }
        if let Some(by_hand) = &mut self.by_hand {
            let mut screen = Screen::default();
            by_hand.guide_reply = by_hand.guide.present(lines, prompted, &mut screen);
            self.client.crediting_to_game(|client| client.show(&screen));
            if prompted && by_hand.guide_reply.is_none() {
                by_hand.open_prompt = Some(screen);
                by_hand.awaited.clear();
                if std::mem::take(&mut self.client.may_want_plain_view) {
                    self.client.explain(plain_view::INVITATION);
                }
                if let Some(note) = self.booking.room_filled_note.take() {
                    self.client.tell(&note);
                }
            }
        } else {
            self.client
                .crediting_to_game(|client| client.send_game_lines(lines));
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        if !asked && self.is_idle(cx) {
            return Poll::Pending;
        }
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
                let warning = Control::new("info").with("warning", kind).text(text);
                self.client.tell(&warning);
            }
            Notice::Hints(lines) if self.client.manual => {
                self.client
                    .crediting_to_game(|client| client.explain(lines));
            }
            Notice::Hints(_) | Notice::Asked(_) => {}
            Notice::OwnTurn { allowance, choices } => {
                if let Some(by_hand) = &mut self.by_hand {
                    self.client.crediting_to_game(|client| {
                        by_hand.announce_turn(client, allowance, choices)
                    });
                }
            }
            Notice::TryAgain(why) => {
                self.client.link.await_reply(true);
                if let Some(by_hand) = &mut self.by_hand {
                    by_hand.ask_again(&mut self.client, why);
                }
            }
            Notice::Out(reason) => {
                self.is_out = true;
                self.client.link.await_no_reply();
                self.client
                    .tell(&Control::new("out").with("reason", reason));
                if !self.client.manual {
                    self.booking.inbox.clear();
                } else if self.client.presentation() != Presentation::Values {
                    let text = format!(
                        "You are out ({reason}). The others play on, and then you see how it ended."
                    );
                    self.client.explain(text);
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

    fn replied(&mut self, _reply: &str, measured_ms: u64) -> u64 {
        self.client.link.await_no_reply();
        if let Some(by_hand) = &mut self.by_hand {
            by_hand.close_prompt(&mut self.client);
        }
        measured_ms
    }

    fn excused(&mut self, now: Instant) -> Duration {
        self.client.link.excused(now)
    }

    fn excuse_delay(&mut self) -> Duration {
        self.client.link.time_to_trace_prompt()
    }

    fn may_lack_prompt(&self) -> bool {
        self.client.link.may_lack_prompt()
    }

    fn force_next_read(&mut self) {
        self.news.raise();
        self.client.link.force_next_read();
    }

    fn may_be_cut_off(&mut self, now: Instant) -> bool {
        self.client.link.may_be_cut_off(now)
    }

    fn has_left(&self) -> bool {
        let has_no_more_lines =
            self.client.ended().is_some() && self.booking.inbox.first().is_none();
        self.is_resigning || has_no_more_lines
    }

    fn may_be_lost_to(&self, stall: Instant, now: Instant) -> bool {
        self.client.link.may_be_lost_to(stall, now)
    }
}
