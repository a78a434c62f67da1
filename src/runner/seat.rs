//! What the runner needs from whoever sits at a table.

use std::task::{Context, Poll};
use std::time::{Duration, Instant};

/// A socket, a local process or a house bot. No method may block: a slow seat must not delay another.
pub trait Seat: Send {
    /// Queues whole lines. `prompted` means that the seat now owes one.
    fn send(&mut self, lines: &str, prompted: bool);

    /// Moves bytes both ways. It is called whether or not the seat owes a line, and gives one only if it is `asked`.
    fn poll(&mut self, cx: &mut Context<'_>, asked: bool) -> Poll<Input>;

    fn notify(&mut self, _notice: Notice<'_>) {}

    fn pace(&self) -> Pace {
        Pace::Timed
    }

    /// How much time, in the whole match so far, was lost to outages and is not to be charged.
    fn excused(&mut self, _now: Instant) -> Duration {
        Duration::ZERO
    }

    /// Makes the next poll ask the operating system for input, though none was announced.
    fn insist(&mut self) {}

    /// Asked when its time is up. While the answer is yes the verdict waits, since time may yet be excused.
    fn may_be_cut_off(&mut self, _now: Instant) -> bool {
        false
    }
}

pub enum Input {
    Line(String),
    /// No more lines will come, for the reason given, which is a sentence without its subject. May repeat.
    Ended(String),
    Resigned,
    /// The server is stopping.
    Aborted,
}

pub enum Notice<'a> {
    /// The reply stands, but looks like a mistake.
    Warning { kind: &'static str, text: &'a str },
    /// A person's reply was refused, and the prompt is still open.
    TryAgain(&'a str),
    /// The match goes on without this seat.
    Out(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Timed,
    /// A person, who gets time to think and a second chance.
    ByHand,
    /// A house bot. Its work is bounded, and its wait for a thread is not its fault.
    Untimed,
}
