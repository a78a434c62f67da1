//! The interface between the runner and a player of any kind.

use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use matchline_protocol::VerbPhrase;

use super::Abort;
use crate::games::{Fault, ReplyShape};

/// A poll skips at most this many blank lines, so that an endless run of them cannot keep the
/// runner from checking the clock.
const BLANK_LINES_PER_POLL: usize = 64;

/// A socket, a local process or a house bot. No method may block: a slow seat must not delay
/// another.
pub trait Seat: Send {
    /// Queues whole lines. `prompted` means that the seat now owes a reply.
    fn send(&mut self, lines: &str, prompted: bool);

    /// Moves bytes both ways. It is called whether or not the seat owes a line, and gives one only
    /// if it is `asked`.
    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input>;

    fn notify(&mut self, _notice: Notice<'_>) {}

    /// Called when the whole reply is in, however many lines that took. Returns the ms to take from
    /// the seat's bank.
    fn replied(&mut self, _reply: &str, measured_ms: u64) -> u64 {
        measured_ms
    }

    /// Tells a person who owes no reply that the match is waiting for these seats. It may be called
    /// repeatedly.
    fn waits_for(
        &mut self,
        _seats: &[usize],
        _has_person: bool,
        _cx: &mut Context<'_>,
        _now: Instant,
    ) {
    }

    fn pace(&self) -> Pace {
        Pace::Timed
    }

    /// How much time, in the whole match so far, was lost to outages or to others' use of its
    /// core, and is not to be charged.
    fn excused(&mut self, _now: Instant) -> Duration {
        Duration::ZERO
    }

    /// How the machine on which the organiser runs its bot has stood still. No player can bring
    /// that about.
    fn freezes(&self, _now: Instant) -> Freezes {
        Freezes::default()
    }

    /// How long after the fact the seat may learn that time is to be excused. Its timeout waits
    /// that long.
    fn excuse_delay(&mut self) -> Duration {
        Duration::ZERO
    }

    /// Whether the seat may get time free because its prompt has not reached it. Spectators then see
    /// nothing new, or it could think on what they see.
    fn may_lack_prompt(&self) -> bool {
        false
    }

    /// Makes the next poll ask the operating system for input, though none was announced.
    fn force_next_read(&mut self) {}

    /// Called when the seat's time is up. While it returns true, the timeout is put off, since the
    /// time may yet be excused as an outage.
    fn may_be_cut_off(&mut self, _now: Instant) -> bool {
        false
    }

    /// Whether nobody behind this seat cares any longer how the match ends.
    fn has_left(&self) -> bool {
        false
    }

    /// Called before the seat is blamed for a timeout or a disconnection. Says whether it may have
    /// left because of the server's stall at that moment.
    fn may_be_lost_to(&self, _stall: Instant, _now: Instant) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Freezes {
    /// In the whole match so far, leaving out those that were very short.
    pub total: Duration,
    /// How long the machine has not been heard from.
    pub silence: Duration,
}

pub enum Input {
    Line(String),
    /// No more lines will come, for this reason. Later polls may return it again.
    Ended(VerbPhrase),
    /// What it sent cannot be a reply, for this reason.
    Garbled(VerbPhrase),
    Resigned,
    /// The seat is to be judged as if its time were up, so that a trial of a referee need not wait
    /// for the clock.
    OutOfTime,
    /// A whole reply from an earlier match's journal.
    RecordedReply {
        reply: String,
        charged_ms: u64,
    },
    /// A fault from an earlier match's journal, with its detail. Later polls may return it again.
    RecordedFault(Fault, VerbPhrase),
    /// The match is not to go on, through no fault of the player.
    Aborted(Abort),
}

impl Input {
    pub fn program_ended() -> Self {
        Self::Ended("stopped: its program ended".into())
    }
}

pub enum Notice<'a> {
    /// The reply stands, but looks like a mistake.
    Warning { kind: &'static str, text: &'a str },
    /// A person's reply was refused, and the prompt is still open.
    TryAgain(&'a str),
    /// The match goes on without this seat.
    Out(&'a str),
    /// Lines for a person who plays by hand.
    Hints(&'a str),
    /// A person has just been prompted.
    OwnTurn {
        allowance: Duration,
        /// The replies that the game offers, if it does.
        choices: &'a [String],
    },
    /// The shape of the reply that has just been asked for. It is not sent for a plain line.
    Asked(&'a ReplyShape),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Timed,
    /// A person, who gets time to think and a second chance.
    ByHand,
    /// A house bot. Its work is bounded, and its wait for a thread is not its fault.
    Untimed,
}

/// The next input that is not a blank line, for a game in which a blank line is no answer.
pub fn skipping_blank_lines(
    cx: &mut Context<'_>,
    mut poll_input: impl FnMut(&mut Context<'_>) -> Poll<Input>,
) -> Poll<Input> {
    for _ in 0..BLANK_LINES_PER_POLL {
        match ready!(poll_input(cx)) {
            Input::Line(line) if line.is_empty() => {}
            input => return Poll::Ready(input),
        }
    }
    cx.waker().wake_by_ref();
    Poll::Pending
}
