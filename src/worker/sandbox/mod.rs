//! Runs a stranger's bot under bubblewrap, with neither root nor cgroups. `docs/hosting.md` says
//! what it holds off.
//!
//! The first process inside is this same program. It unpacks the bot, gives up what the bot may not
//! have, and starts it. From outside, a meter adds up what all the processes use.

mod bubblewrap;
mod cores;
mod filter;
mod idler;
mod init;
mod meter;
mod paths;
mod process;
mod scripts;

pub use bubblewrap::Bubblewrap;
pub use cores::{Core, claim_cores};
pub use idler::Idler;
pub use init::run_if_first_process;
pub use process::{Ports, Sandbox};
