//! The interface that a game's rules implement.

use matchline_protocol::{Name, VerbPhrase};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Audience, Fault, Guide, Output, Program, SettingError, SettingsReader, StoryEntry};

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

/// A game whose settings have been read and checked. It must be playable with every seed.
pub trait Setup: Send + Sync {
    fn referee(&self, players: &[Name], seed: u64) -> Box<dyn Referee>;

    fn guide(&self) -> Box<dyn Guide>;

    /// The program that supplies the referee's steps. `None` for a built-in game.
    fn program(&self) -> Option<&Program> {
        None
    }
}

/// The rules of one match, which is played in rounds: [`Self::advance`] prompts some seats, each of
/// them replies or forfeits, and the next round begins. The order of replies within a round must
/// not matter.
pub trait Referee: Send + Sync {
    /// Acts on the round's replies. Also called once at the start.
    fn advance(&mut self, output: &mut Output);

    /// Takes the step that [`Output::await_step`] asked for. An error says why the line is not a
    /// valid step.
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

    /// If this is false, the seats' lines never come to this referee, and nobody is ever asked.
    fn has_turns(&self) -> bool {
        true
    }

    /// What a person is shown when the match is over.
    fn epilogue(&self) -> String;

    /// An independent copy of the referee in its present state.
    fn duplicate(&self) -> Box<dyn Referee>;

    /// Describes the current round in the game's own terms, such as `at tick 200`.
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

    /// How many frames the round that has just been played produces.
    fn frame_count(&self, _view: &View<'_>) -> usize {
        1
    }

    /// What the viewer draws for the round that has just been played, as JSON.
    fn frame(&self, view: &View<'_>) -> serde_json::Result<Box<RawValue>>;

    /// The packer for one-file replays, in a game that has too many frames to embed as JSON.
    fn frame_packer(&self) -> Option<FramePacker> {
        None
    }
}

pub type FramePacker = fn(&[Box<RawValue>]) -> serde_json::Result<PackedFrames>;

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
    /// What has been narrated since the last frame.
    pub told: &'a [StoryEntry],
    pub output: &'a Output,
    /// Which of the round's frames is wanted.
    pub frame: usize,
}

/// A reply that a step has refused. Its seat is asked again, and the caller either lets it reply or
/// forfeits it.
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
    /// The reply is refused. A bot forfeits, and a person may try again.
    Foul { fault: Fault, why: String },
    /// The reply is accepted with a warning, because it is probably not what was meant.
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
