//! A script of the worker's own, which is run as a bot would be, to learn what a bot would find.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use matchline_bot_process::bundle::{self, Recipe};
use matchline_protocol::running_time;

use super::bubblewrap::Bubblewrap;
use super::starting::StartingSandbox;
use crate::hosting::{Caps, RunEnd, RunReport, SandboxSettings, Task};

const CAPS: Caps = Caps {
    memory_bytes: 512 << 20,
    processes: 64,
    disk_bytes: 64 << 20,
};
const LONGEST_RUN: Duration = Duration::from_secs(120);

pub struct OwnScript {
    archive: Vec<u8>,
}

impl OwnScript {
    /// `script` is for `sh`, and gets the `arguments`.
    pub fn new(script: &str, arguments: &[String]) -> anyhow::Result<Self> {
        let mut command = ["sh", "-c", script, "sh"].map(String::from).to_vec();
        command.extend_from_slice(arguments);
        let recipe = Recipe {
            command,
            build: String::new(),
        };
        Ok(Self {
            archive: bundle::pack_commands(&recipe)?,
        })
    }

    /// Returns what it wrote to stderr.
    pub async fn run(
        &self,
        bubblewrap: &Bubblewrap,
        expose: &[PathBuf],
        core: usize,
    ) -> anyhow::Result<String> {
        let settings = SandboxSettings {
            caps: CAPS,
            expose: expose.to_vec(),
            hide: None,
            bot_seed: 0,
        };
        let bytes = self.archive.len() as u64;
        let mut starting = StartingSandbox::spawn(bubblewrap, &settings, Task::Play, core, bytes)?;
        starting.feed(&self.archive).await?;
        let (sandbox, _io) = starting.start().await?;
        let RunReport { end, stderr } = sandbox.supervise(running_time::sleep(LONGEST_RUN)).await;
        let stderr = String::from_utf8_lossy(&stderr).trim().to_owned();
        if end != RunEnd::Exited(0) {
            let description = end.describe(&CAPS).unwrap_or("did not end".into());
            bail!("a test in the sandbox {description}. {stderr}");
        }
        Ok(stderr)
    }
}
