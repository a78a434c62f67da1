//! The running server: it joins connections to the lobby, and pairings to the runner.

mod admin;
mod certificate;
mod coordinator;
mod listen;
#[cfg(target_os = "linux")]
mod local_slots;
mod matches;
mod metrics;
mod player;
mod serve;
mod services;
mod session;
mod slots;
mod status;
mod submissions;

pub use serve::serve;
#[cfg(fuzzing)]
pub use session::{Command, PlayRequest, Verb};
pub use status::{Activity, Status};
