//! Runs a game's engine, which starts its own bots.
//!
//! Each match has a *keeper*, a process of this program. It gives the engine a *stub* in place of
//! each bot, carries the stubs' lines to and from the runner, and leaves nothing behind when its
//! input ends, even if the server was killed.

#[cfg(unix)]
mod keeper;
mod messages;
mod process;
#[cfg(unix)]
mod programs;
#[cfg(unix)]
mod scratch;
#[cfg(unix)]
mod stub;
#[cfg(unix)]
mod stub_server;

#[cfg(unix)]
pub use keeper::run_if_helper;
pub use messages::{EngineFailure, FailureKind, FinalReport, FromKeeper, LINE_OVERHEAD};
pub use process::EngineProcess;
