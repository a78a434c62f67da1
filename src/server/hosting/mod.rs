//! The server's side of hosting. A hand-in goes through these parts in order:
//!
//! 1. `submissions` takes the archive in, and has it built and tried in one of the `slots`.
//! 2. `versions` keeps it, and knows which version of each bot is in play.
//! 3. `hosted_play` gives it matches on the ladder and in the public queue. Tournaments and
//!    challenges get theirs from the coordinator.
//!
//! The coordinator uses `slots` and `versions`, and is used by `submissions` and `hosted_play`.

mod hosted_play;
#[cfg(target_os = "linux")]
mod local_slots;
pub mod slots;
pub mod spool;
mod start;
pub mod submissions;
pub mod tries;
mod versions;
mod worker_tokens;

pub use start::start;
pub use versions::{NoField, Progress, Stage, Versions};
pub use worker_tokens::WorkerTokens;
