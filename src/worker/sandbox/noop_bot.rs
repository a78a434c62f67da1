//! A bot that does nothing, to see whether sandboxes work on this machine.

use anyhow::bail;
use matchline_bot_process::bundle::{self, Recipe, SizeLimits};

use super::bubblewrap::Bubblewrap;
use super::process::Sandbox;
use crate::hosting::{Caps, RunEnd, RunReport, SandboxSettings, Task};

const CAPS: Caps = Caps {
    memory_bytes: 256 << 20,
    processes: 16,
    disk_bytes: 1 << 20,
};

pub struct NoopBot {
    archive: Vec<u8>,
}

impl NoopBot {
    pub fn new() -> anyhow::Result<Self> {
        let recipe = Recipe {
            command: vec!["sh".into(), "-c".into(), "exit 0".into()],
            build: String::new(),
        };
        let limits = SizeLimits {
            packed_bytes: u64::MAX,
            unpacked_bytes: u64::MAX,
        };
        Ok(Self {
            archive: bundle::pack(tempfile::tempdir()?.path(), &recipe, limits)?,
        })
    }

    pub async fn run(&self, bubblewrap: &Bubblewrap, core: usize) -> anyhow::Result<()> {
        let settings = SandboxSettings {
            caps: CAPS,
            expose: Vec::new(),
            hide: None,
            bot_seed: 0,
        };
        let (sandbox, _io) =
            Sandbox::start(bubblewrap, &settings, Task::Play, core, &self.archive).await?;
        let RunReport { end, stderr } = sandbox.supervise(std::future::pending::<()>()).await;
        if end != RunEnd::Exited(0)
            && let Some(description) = end.describe(&CAPS)
        {
            let stderr = String::from_utf8_lossy(&stderr);
            bail!("a bot that does nothing {description}. {}", stderr.trim());
        }
        Ok(())
    }
}
