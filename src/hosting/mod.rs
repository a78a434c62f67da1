//! Bots that are handed in: their versions, who gets a slot next, and what the server and its
//! workers say. Nothing here does I/O.

mod caps;
mod ladder;
#[cfg(test)]
mod ladder_tests;
mod messages;
mod scheduler;
mod versions;

pub use caps::{Cap, Caps};
pub use ladder::{HostedLadder, RatedBot};
pub use messages::{
    FromWorker, RunEnd, RunReport, SandboxSettings, Task, ToWorker, WINDOW_BYTES, WORKER_PROTOCOL,
    codec,
};
pub use scheduler::{ClaimId, Load, Priority, Scheduler, SlotId};
pub use versions::{BotFlags, Bundle, HostedBot, HostedBots, Version, VersionStatus};
