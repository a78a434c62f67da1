//! The games, as pure state machines: no sockets, clocks, threads or ambient randomness.
//!
//! A built-in game is one folder with a [`Game`] in it, and one entry in [`BUILT_IN`].

mod audience;
mod built_in;
mod declared_setting;
mod frame_recorder;
mod game;
mod guide;
mod house_bot;
mod house_match;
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
mod source;
mod table;
mod tankode;
#[cfg(test)]
mod test_matches;
mod time_control;
mod tooling;

pub use audience::Audience;
pub use built_in::{BUILT_IN, built_in};
pub use declared_setting::DeclaredSetting;
pub use frame_recorder::{Elimination, FaultReport, FrameRecorder};
pub use game::Game;
pub use guide::{Guide, Presentation, Screen};
pub use house_bot::{HouseBot, Level};
pub use house_match::play_house_bots;
pub use outcome::{Fault, Outcome, Placing, Verdict};
pub use output::{Output, StoryEntry};
#[cfg(fuzzing)]
pub use program::Judge;
pub use program::{EngineMatch, EngineReferee, EngineResult, FolderGame, Manifest, referee_for};
pub use provenance::{FaultRule, FolderCommand, Program, ProgramKind, Provenance, Reuse};
pub use random::Random;
pub use referee::{Draft, FramePacker, Mistake, PackedFrames, Referee, Rejection, Setup, View};
pub use reply_shape::{Extent, Gatherer, LATE_REPLY, ReplyShape, check_line};
pub use rules::{Rules, StoredRulesError};
pub use settings::{SettingError, Settings};
pub use settings_reader::SettingsReader;
pub use source::{
    BuiltInSource, Configured, Download, GameFiles, GameSource, HousePlayer, RunFile, StarterBot,
};
pub use table::Table;
pub use time_control::TimeControl;
pub use tooling::{Lineup, LineupEntry, Tooling, TrialMatch};
