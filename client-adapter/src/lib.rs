//! Starts, feeds, kills and packs bots, and dials servers. The adapter and `matchline` share it; it
//! is no interface for others.

mod bot;
pub mod bundle;
mod diagnosis;
mod dialler;
mod directory;
mod failure;
mod launch;
mod match_file;
#[cfg(target_os = "linux")]
mod orphans;
mod platform;
mod process;
mod procfs;
pub mod running_time;
mod server_options;
mod tether;
mod tls;
mod transcript;

pub use bot::Bot;
pub use diagnosis::cannot_start;
pub use dialler::{Dialler, Stream, probe_while_silent};
pub use directory::FailedRun;
pub use failure::Failure;
pub use launch::{Launch, Started, Starter, command_in_folder};
pub use match_file::{MATCH_FILE_VARIABLE, MatchFileWriter, describe_match};
pub use platform::{ReloadSignal, StopSignals, create_private_dir, private_file};
pub use process::Exit;
pub use server_options::ServerOptions;
pub use transcript::Transcript;
