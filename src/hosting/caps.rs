//! What a hosted bot may use, with all its processes together.

use std::time::Duration;

use matchline_protocol::VerbPhrase;
use serde::{Deserialize, Serialize};

/// How long the matches of a trial may take, in `check` and by default in a hand-in.
pub const TRIAL_TIME: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Caps {
    pub memory_bytes: u64,
    /// Each thread counts as one.
    pub processes: u64,
    pub disk_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cap {
    Memory,
    Processes,
    Disk,
}

impl Caps {
    /// Describes a bot that has passed this cap.
    pub fn describe(&self, cap: Cap) -> VerbPhrase {
        let memory = self.memory_bytes >> 20;
        let processes = self.processes;
        let disk = self.disk_bytes >> 20;
        let description = match cap {
            Cap::Memory => format!("passed its cap on memory, which is {memory} MiB"),
            Cap::Processes => {
                format!("passed its cap on processes and threads, which is {processes}")
            }
            Cap::Disk => format!("passed its cap on disk, which is {disk} MiB"),
        };
        description.into()
    }
}
