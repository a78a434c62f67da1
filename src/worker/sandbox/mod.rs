//! Runs an untrusted bot under bubblewrap, with neither root nor cgroups. `docs/hosting.md` says
//! what it protects against.
//!
//! The first process inside is this same program. It unpacks the bot, applies the limits, and
//! starts it. From outside, a meter adds up what all the processes use.

mod bubblewrap;
mod cores;
mod crowding;
mod crowding_gauge;
mod init;
mod meter;
mod noop_bot;
mod paths;
mod process;
mod scripts;
mod seccomp;

pub use bubblewrap::Bubblewrap;
pub use cores::{Core, claim_cores};
pub use crowding_gauge::CrowdingGauge;
pub use init::run_if_first_process;
pub use noop_bot::NoopBot;
pub use process::{Sandbox, SandboxIo};
