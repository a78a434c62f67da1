//! The interface that a game's rules implement.

use matchline_protocol::Name;
use serde_json::Value;

use super::{Fault, Guide, Outcome, View};

/// A game with its settings read and checked. Whatever the seed, it can be played.
pub trait Setup: Send + Sync {
    fn referee(&self, players: &[Name], seed: u64) -> Box<dyn Referee>;

    fn guide(&self) -> Box<dyn Guide>;
}

/// One match. It goes in rounds: [`Self::advance`] asks some seats, each of them replies or forfeits, and so on.
/// The order of replies within a round must not matter.
pub trait Referee: Send {
    /// Acts on the round's replies. Also called once at the start.
    fn advance(&mut self, output: &mut Output);

    /// Notes an asked seat's reply, without acting on it yet. After a mistake, a person may reply again.
    fn reply(&mut self, seat: usize, line: &str) -> Result<(), Mistake>;

    /// Takes a seat out, asked or not. `line` is the reply at fault, if there was one.
    fn forfeit(&mut self, seat: usize, fault: Fault, detail: &str, line: &str, output: &mut Output);

    /// What a person is shown when the match is over.
    fn epilogue(&self) -> String;

    /// What a viewer needs that is the same in every frame.
    fn scene(&self, _with_secrets: bool) -> Value {
        Value::Null
    }

    /// Whether the round that has just been played is worth a frame.
    fn has_frame(&self, _view: &View<'_>) -> bool {
        true
    }

    fn frame(&self, view: &View<'_>) -> Value;
}

/// What is wrong with a reply. `why` says what to send instead.
#[derive(Debug, PartialEq)]
pub enum Mistake {
    /// It costs a program its seat.
    Foul { fault: Fault, why: String },
    /// It stands, but is probably not what was meant.
    Slip { kind: &'static str, why: String },
}

impl Mistake {
    pub fn unreadable(why: impl ToString) -> Self {
        Self::Foul { fault: Fault::BadReply, why: why.to_string() }
    }

    pub fn why(&self) -> &str {
        let (Self::Foul { why, .. } | Self::Slip { why, .. }) = self;
        why
    }
}

/// All that a referee can do to the world.
pub struct Output {
    pub(super) seats: Vec<SeatOutput>,
    pub(super) outcome: Option<Outcome>,
    /// Kept only when someone will read it.
    pub(super) story: Option<Story>,
}

#[derive(Default)]
pub(super) struct SeatOutput {
    pub lines: String,
    pub prompted: bool,
    pub eliminated: Option<&'static str>,
    pub bank_ms: u64,
}

pub(super) struct Story {
    pub text: String,
    pub with_secrets: bool,
    /// The parts that are in no frame yet, and whether each is secret.
    pub told: Vec<(String, bool)>,
}

impl Output {
    /// The text on its way to a seat. Append whole lines.
    pub fn lines(&mut self, seat: usize) -> &mut String {
        &mut self.seats[seat].lines
    }

    pub fn tell(&mut self, seat: usize, line: &str) {
        self.lines(seat).extend([line, "\n"]);
    }

    /// Makes a seat owe one line. Asking a seat that has forfeited does nothing.
    pub fn ask(&mut self, seat: usize) {
        self.seats[seat].prompted = true;
    }

    /// Tells a seat that the match goes on without it. Nothing it does from now on matters.
    pub fn eliminate(&mut self, seat: usize, reason: &'static str) {
        self.seats[seat].eliminated = Some(reason);
    }

    pub fn bank_ms(&self, seat: usize) -> u64 {
        self.seats[seat].bank_ms
    }

    /// Adds to the readable log of the match.
    pub fn narrate(&mut self, text: impl FnOnce() -> String) {
        self.add_to_story(text, false);
    }

    /// Adds to the log what spectators must not see before the match is over.
    pub fn confide(&mut self, text: impl FnOnce() -> String) {
        self.add_to_story(text, true);
    }

    fn add_to_story(&mut self, text: impl FnOnce() -> String, is_secret: bool) {
        if let Some(story) = self.story.as_mut().filter(|story| story.with_secrets || !is_secret) {
            let text = text();
            story.text.extend([&text, "\n"]);
            story.told.push((text, is_secret));
        }
    }

    pub fn is_over(&self) -> bool {
        self.outcome.is_some()
    }

    pub fn finish(&mut self, outcome: Outcome) {
        self.outcome = Some(outcome);
    }
}
