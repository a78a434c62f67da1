//! Starts, feeds, kills and packs bots, for the adapter and for `matchline` alike. The signals that
//! must stop bots, the limit on open files, and the private files that both programs keep are here
//! too.

mod bot;
pub mod bundle;
mod diagnosis;
mod directory;
mod environment;
mod launch;
mod layout;
mod match_file;
mod open_files;
#[cfg(target_os = "linux")]
mod orphans;
mod platform;
mod probe;
mod process;
mod procfs;
mod python;
mod transcript;
mod watchdog;

pub use bot::Bot;
pub use diagnosis::{cannot_start, similar_program, without_version};
pub use directory::FailedRun;
pub use environment::SEED_VARIABLE;
pub use launch::{Launch, Lifetime, Started, Starter, command_in_folder, spawn};
pub use layout::advice_on_layout;
pub use match_file::{MATCH_FILE_VARIABLE, MatchDetails, MatchFileWriter};
pub use open_files::raise_open_file_limit;
#[cfg(target_os = "linux")]
pub use platform::kill_descendants;
pub use platform::{ReloadSignal, StopSignals, create_private_dir, private_file};
pub use process::Exit;
pub use transcript::Transcript;
