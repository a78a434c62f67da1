//! A bot that does nothing, to see whether sandboxes work on this machine.

use anyhow::bail;
use matchline_bot_process::bundle::{self, Recipe, SizeLimits};

use super::bubblewrap::Walls;
use super::process::Sandbox;
use crate::hosting::{Caps, Ending, Report, Task, Terms};

const CAPS: Caps = Caps {
    memory_bytes: 256 << 20,
    processes: 16,
    disk_bytes: 1 << 20,
};

pub struct Idler {
    archive: Vec<u8>,
}

impl Idler {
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

    pub async fn run(&self, walls: &Walls, core: usize) -> anyhow::Result<()> {
        let terms = Terms {
            caps: CAPS,
            expose: Vec::new(),
            hide: None,
        };
        let (sandbox, _ports) =
            Sandbox::start(walls, &terms, Task::Play, core, &self.archive).await?;
        let Report { ending, stderr } = sandbox.supervise(std::future::pending::<()>()).await;
        if let Some(deed) = ending
            .describe(&CAPS)
            .filter(|_| ending != Ending::Exited(0))
        {
            bail!(
                "a bot that does nothing {deed}. {}",
                String::from_utf8_lossy(&stderr).trim()
            );
        }
        Ok(())
    }
}
