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

/// `script` is for `sh`, and gets the `arguments`. Returns what it wrote to stderr.
pub async fn run_script(
    bubblewrap: &Bubblewrap,
    script: &str,
    arguments: &[&str],
    expose: &[PathBuf],
    core: usize,
) -> anyhow::Result<String> {
    let words = ["sh", "-c", script, "sh"]
        .into_iter()
        .chain(arguments.iter().copied());
    let archive = bundle::pack_commands(&Recipe {
        command: words.map(String::from).collect(),
        build: String::new(),
    })?;
    let settings = SandboxSettings {
        caps: CAPS,
        expose: expose.to_vec(),
        hide: None,
        bot_seed: 0,
    };
    let bytes = archive.len() as u64;
    let mut starting = StartingSandbox::spawn(bubblewrap, &settings, Task::Play, core, bytes)?;
    starting.feed(&archive).await?;
    let (sandbox, _io) = starting.start().await?;
    let RunReport { end, stderr } = sandbox.supervise(running_time::sleep(LONGEST_RUN)).await;
    let stderr = String::from_utf8_lossy(&stderr).trim().to_owned();
    if end != RunEnd::Exited(0) {
        let description = end.describe(&CAPS).unwrap_or("did not end".into());
        bail!("a test in the sandbox {description}. {stderr}");
    }
    Ok(stderr)
}
