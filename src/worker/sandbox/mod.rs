//! Runs an untrusted bot under bubblewrap, with neither root nor cgroups. `docs/hosting.md` says
//! what it protects against.
//!
//! The first process inside is this same program. It unpacks the bot, applies the limits, and
//! starts it. From outside, a meter adds up what all the processes use.

mod bubblewrap;
mod cores;
mod crowding;
mod crowding_gauge;
mod environment;
mod init;
mod meter;
mod own_script;
mod paths;
mod process;
mod scripts;
mod seccomp;
mod self_test;
mod small_machine;
mod starting;
mod survey;
mod system_paths;

pub use bubblewrap::Bubblewrap;
pub use cores::{Core, claim_cores};
pub use crowding_gauge::CrowdingGauge;
pub use init::run_if_first_process;
pub use process::Sandbox;
pub use self_test::{check_exposed, check_sandbox};
pub use starting::{SandboxIo, StartingSandbox};
pub use survey::survey_toolchains;
