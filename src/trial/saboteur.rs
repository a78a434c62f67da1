//! A seat that misbehaves on purpose, to see what a referee makes of it.

use std::fmt;
use std::task::{Context, Poll};
use std::time::Instant;

use matchline_protocol::quote;

use crate::runner::{Input, Notice, ProcessSeat, Seat};

/// The seat resigns after this many replies, so that the match ends even if its referee takes any
/// line as a move.
const MOST_RUBBISH_REPLIES: usize = 100;

#[derive(Clone, Copy)]
pub enum Sabotage {
    TimeOut,
    Drop,
    Rubbish(&'static str),
    /// The seat sends its bot's reply with this in place of each number. A referee that counts the
    /// fields first would reject the word alone, and never read it as a number.
    Number(&'static str),
    LongLine,
    EmptyReply,
}

impl Sabotage {
    /// These are what careless parsers fail on: no number, a negative or huge one, a digit that is
    /// not ASCII, and floats that no integer can hold.
    pub const ALL: [Self; 11] = [
        Self::TimeOut,
        Self::Drop,
        Self::Rubbish("@rubbish \"%s\\ {"),
        Self::Number("-1"),
        Self::Number("99999999999999999999"),
        Self::Number("²"),
        Self::Number("inf"),
        Self::Number("nan"),
        Self::Number("1e999"),
        Self::LongLine,
        Self::EmptyReply,
    ];
}

impl fmt::Display for Sabotage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimeOut => write!(f, "times out"),
            Self::Drop => write!(f, "drops"),
            Self::Rubbish(text) => write!(f, "sends {}", quote(text)),
            Self::Number(text) => write!(f, "sends {} for a number", quote(text)),
            Self::LongLine => write!(f, "sends the longest line that it may"),
            Self::EmptyReply => write!(f, "sends an empty reply"),
        }
    }
}

pub struct Saboteur<'a> {
    /// Plays the replies before the sabotage.
    honest: Option<&'a mut ProcessSeat>,
    honest_replies: usize,
    sabotage: Sabotage,
    replies: usize,
    /// What is left of the rubbish for the open prompt, with the next line last.
    rubbish: Vec<String>,
}

impl<'a> Saboteur<'a> {
    pub fn new(
        honest: Option<&'a mut ProcessSeat>,
        honest_replies: usize,
        sabotage: Sabotage,
    ) -> Self {
        Self {
            honest,
            honest_replies,
            sabotage,
            replies: 0,
            rubbish: Vec::new(),
        }
    }

    fn while_honest(&mut self) -> Option<&mut ProcessSeat> {
        self.honest
            .as_deref_mut()
            .filter(|_| self.replies < self.honest_replies)
    }

    /// The bot, if the open prompt's reply is to be its own with other numbers.
    fn while_miscounting(&mut self) -> Option<(&mut ProcessSeat, &'static str)> {
        let Sabotage::Number(number) = self.sabotage else {
            return None;
        };
        let is_due = self.honest_replies > 0 && self.replies == self.honest_replies;
        Some((self.honest.as_deref_mut().filter(|_| is_due)?, number))
    }
}

impl Seat for Saboteur<'_> {
    fn send(&mut self, lines: &str, prompted: bool) {
        if let Some(honest) = self.while_honest() {
            honest.send(lines, prompted);
        } else if let Some((honest, _)) = self.while_miscounting() {
            honest.send(lines, prompted);
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        if let Some(honest) = self.while_honest() {
            return honest.poll(cx, asked, now);
        }
        if let Some((honest, number)) = self.while_miscounting() {
            return honest.poll(cx, asked, now).map(|input| match input {
                Input::Line(line) => Input::Line(with_numbers_replaced(&line, number)),
                other => other,
            });
        }
        match self.sabotage {
            // The seat drops as soon as it can, because a referee must also cope with the fault of
            // a seat that was not asked.
            Sabotage::Drop => Poll::Ready(Input::Ended("disconnected".into())),
            _ if !asked => Poll::Pending,
            _ if self.replies >= MOST_RUBBISH_REPLIES => Poll::Ready(Input::Resigned),
            // A seat with no rubbish to send, or only a blank line that is skipped, runs out of time.
            _ => Poll::Ready(self.rubbish.pop().map_or(Input::OutOfTime, Input::Line)),
        }
    }

    fn replied(&mut self, _reply: &str, measured_ms: u64) -> u64 {
        self.replies += 1;
        measured_ms
    }

    fn notify(&mut self, notice: Notice<'_>) {
        let Notice::Asked(shape) = notice else { return };
        self.rubbish = match self.sabotage {
            Sabotage::TimeOut | Sabotage::Drop => Vec::new(),
            Sabotage::Rubbish(text) | Sabotage::Number(text) => shape.filled_with(text),
            Sabotage::LongLine => shape.longest(),
            Sabotage::EmptyReply => vec![shape.emptiest()],
        };
        self.rubbish.reverse();
    }
}

fn with_numbers_replaced(line: &str, number: &str) -> String {
    let replaced = |word| {
        if str::parse::<f64>(word).is_ok() {
            number
        } else {
            word
        }
    };
    line.split(' ').map(replaced).collect::<Vec<_>>().join(" ")
}
