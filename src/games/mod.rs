//! The games, as pure state machines: no sockets, clocks, threads or ambient randomness.
//!
//! A built-in game is one folder with a [`Game`] in it, and one entry in [`BUILT_IN`].

mod audience;
mod built_in;
mod source;
mod frame_recorder;
mod game;
mod guide;
mod house_bot;
mod mafia;
mod outcome;
mod output;
mod pentago;
mod program;
mod provenance;
mod random;
mod referee;
mod reply_shape;
mod rules;
mod settings;
mod settings_reader;
mod table;
mod tankode;
#[cfg(test)]
mod test_matches;
mod tooling;

pub use audience::Audience;
pub use built_in::{BUILT_IN, built_in};
pub use source::{BuiltInSource, Configured, Download, GameSource, GameFiles, HousePlayer, StarterBot};
pub use frame_recorder::{Elimination, FaultReport, FrameRecorder};
pub use game::Game;
pub use guide::{Guide, Screen};
pub use house_bot::{HouseBot, Level};
pub use outcome::{Fault, Outcome, Placing, Verdict};
pub use output::{Output, StoryEntry};
pub use program::{FolderGame, Manifest, ProgramReferee};
pub use provenance::{FaultRule, FolderCommand, Program, Provenance};
pub use random::Random;
pub use referee::{Draft, FramePacker, Mistake, PackedFrames, Referee, Rejection, Setup, View};
pub use reply_shape::{Extent, Gatherer, ReplyShape};
pub use rules::{Rules, StoredRulesError, TimeControl};
pub use settings::{SettingError, Settings};
pub use settings_reader::SettingsReader;
pub use table::Table;
pub use tooling::{Lineup, LineupEntry, Tooling, TrialMatch};
