//! The interface that a game's rules implement.

use std::borrow::Cow;

use matchline_protocol::{Name, VerbPhrase};
use serde_json::Value;

use super::{Audience, Fault, Guide, Outcome, Program, ReplyShape, SettingError, SettingsReader};

/// A game's own settings, read but not yet built on. Reading is cheap, so that settings can be
/// compared anywhere.
pub trait Draft {
    /// Does the costly work, such as laying out a field, and refuses settings that prove
    /// unplayable.
    fn build(self: Box<Self>, settings: &SettingsReader) -> Result<Box<dyn Setup>, SettingError>;
}

/// A game with nothing to build is its own draft.
impl<S: Setup + 'static> Draft for S {
    fn build(self: Box<Self>, _settings: &SettingsReader) -> Result<Box<dyn Setup>, SettingError> {
        Ok(self)
    }
}

/// A game with its settings read and checked. Whatever the seed, it can be played.
pub trait Setup: Send + Sync {
    fn referee(&self, players: &[Name], seed: u64) -> Box<dyn Referee>;

    fn guide(&self) -> Box<dyn Guide>;

    /// The program that has the referee's steps, if it does not have them at once.
    fn program(&self) -> Option<&Program> {
        None
    }
}

/// One match. It goes in rounds: [`Self::advance`] asks some seats, each of them replies or
/// forfeits, and so on. The order of replies within a round must not matter.
pub trait Referee: Send + Sync {
    /// Acts on the round's replies. Also called once at the start.
    fn advance(&mut self, output: &mut Output);

    /// Takes the step that [`Output::await_step`] asked for. An error says why it is no valid one.
    fn step(&mut self, _line: &str, _output: &mut Output) -> Result<Vec<Rejection>, String> {
        Err("this game takes no steps from outside".into())
    }

    /// Notes an asked seat's reply, without acting on it yet. After a mistake, a person may reply
    /// again.
    fn reply(&mut self, seat: usize, line: &str) -> Result<(), Mistake>;

    /// Takes a seat out, asked or not. `line` is the reply at fault, if there was one.
    fn forfeit(
        &mut self,
        seat: usize,
        fault: Fault,
        detail: &VerbPhrase,
        line: &str,
        output: &mut Output,
    );

    /// What a person is shown when the match is over.
    fn epilogue(&self) -> String;

    /// A referee that goes on from where this one is.
    fn duplicate(&self) -> Box<dyn Referee>;

    /// The round that is being answered, in words such as `at tick 200`, if the game has any for
    /// it.
    fn when(&self) -> Option<String> {
        None
    }

    /// Whether anyone may know at once that a seat is out, and why.
    fn has_public_exits(&self) -> bool {
        false
    }

    /// What a viewer needs that is the same in every frame.
    fn scene(&self, _audience: Audience) -> Value {
        Value::Null
    }

    /// How many frames the round that has just been played is worth.
    fn frame_count(&self, _view: &View<'_>) -> usize {
        1
    }

    /// What the viewer draws for the round that has just been played, as JSON.
    fn frame(&self, view: &View<'_>) -> serde_json::Result<String>;

    /// For a game with too many frames for a one-file replay to have them as JSON.
    fn frame_packer(&self) -> Option<FramePacker> {
        None
    }
}

pub type FramePacker = fn(&[String]) -> serde_json::Result<PackedFrames>;

/// Some frames in a form that compresses well, and that the game's viewer can unpack.
pub struct PackedFrames {
    pub picture: Vec<u8>,
    /// What the seats read and sent. The viewer can do without it.
    pub lines: Vec<u8>,
}

/// What a referee may put in a frame besides its own state.
pub struct View<'a> {
    /// Each seat's latest reply.
    pub replies: &'a [String],
    /// What has been narrated since the last frame, and whether it is secret.
    pub told: &'a [(String, bool)],
    pub output: &'a Output,
    /// Which of the round's frames is wanted.
    pub frame: usize,
}

/// A reply that a step has refused. Its seat is asked again, for the caller to let it reply or to
/// forfeit it.
#[derive(Debug)]
pub struct Rejection {
    pub seat: usize,
    pub why: String,
    /// How the fault is recorded, if the seat gets no other try.
    pub detail: VerbPhrase,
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
        Self::Foul {
            fault: Fault::BadReply,
            why: why.to_string(),
        }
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
    pub(super) awaits_step: bool,
    /// The line that asks for the awaited step, until it is taken.
    pub(super) request: Option<String>,
}

#[derive(Clone, Default)]
pub(super) struct SeatOutput {
    pub lines: String,
    pub prompted: bool,
    /// Of the reply that is asked for, unless it is a plain line.
    pub shape: Option<ReplyShape>,
    pub hints: String,
    pub eliminated: Option<Cow<'static, str>>,
    pub bank_ms: u64,
}

pub(super) struct Story {
    pub text: String,
    pub audience: Audience,
    /// The parts that are in no frame yet, and whether each is secret.
    pub told: Vec<(String, bool)>,
}

impl Output {
    /// The copy's story begins anew.
    pub(super) fn duplicate(&self) -> Self {
        let anew = |story: &Story| Story {
            text: String::new(),
            audience: story.audience,
            told: story.told.clone(),
        };
        Self {
            seats: self.seats.clone(),
            outcome: self.outcome.clone(),
            story: self.story.as_ref().map(anew),
            awaits_step: self.awaits_step,
            request: None,
        }
    }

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
    pub fn eliminate(&mut self, seat: usize, reason: impl Into<Cow<'static, str>>) {
        self.seats[seat].eliminated = Some(reason.into());
    }

    /// As [`Self::ask`], for a reply that comes to the referee as a JSON array of lines.
    pub fn ask_for(&mut self, seat: usize, shape: ReplyShape) {
        self.ask(seat);
        if let Some(instruction) = shape.instruction() {
            self.hint(seat, &instruction);
        }
        self.seats[seat].shape = Some(shape);
    }

    /// A line that only a person playing by hand is shown.
    pub fn hint(&mut self, seat: usize, line: &str) {
        self.seats[seat].hints.extend([line, "\n"]);
    }

    /// Leaves the round unfinished until [`Referee::step`] is called.
    pub fn await_step(&mut self, request: Option<String>) {
        self.awaits_step = true;
        self.request = request;
    }

    pub fn audience(&self) -> Audience {
        self.story
            .as_ref()
            .map_or(Audience::Public, |story| story.audience)
    }

    /// Adds a picture to the readable log, but not to what frames tell.
    pub fn illustrate(&mut self, picture: impl FnOnce() -> String) {
        if let Some(story) = &mut self.story {
            story.text.extend([&picture(), "\n"]);
        }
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
        if let Some(story) = self
            .story
            .as_mut()
            .filter(|story| story.audience.sees_secrets() || !is_secret)
        {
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
