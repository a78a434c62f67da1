//! Bots that are handed in: their versions, who gets a slot next, and what the server and its
//! workers say. Nothing here does I/O.

mod caps;
mod hosted_bots;
mod ladder;
#[cfg(test)]
mod ladder_tests;
mod messages;
mod room;
mod scheduler;
mod toolchains;
mod version_index;
mod versions;

pub use caps::{Cap, Caps, TRIAL_TIME};
pub use hosted_bots::{HostedBot, HostedBots};
pub use ladder::{HostedLadder, RatedBot};
#[cfg(target_os = "linux")]
pub use messages::REMEDY_MARK;
pub use messages::{
    FromWorker, RunEnd, RunReport, SandboxSettings, Task, ToWorker, WINDOW_BYTES, WORKER_PROTOCOL,
    codec,
};
pub use room::{Excess, Shortage, choose_discards};
pub use scheduler::{ClaimId, Load, Priority, Scheduler, SlotId};
pub use toolchains::{Language, NO_LANGUAGES, Toolchain, languages_of};
pub use versions::{
    BotFlags, Lack, Version, VersionContents, VersionKey, VersionNeeds, VersionStatus,
};
