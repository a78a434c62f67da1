//! A sandbox from its making until its bot starts.

use std::fs::File;
use std::time::Duration;

use anyhow::{Context, anyhow};
use matchline_protocol::running_time::timeout;
use rustix::process::{Pid, PidfdFlags, Signal, kill_process_group, pidfd_open};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use super::bubblewrap::Bubblewrap;
use super::crowding_gauge::CrowdingGauge;
use super::meter::Meter;
use super::paths::{MATCH_FILE, READY};
use super::process::Sandbox;
use crate::hosting::{Caps, SandboxSettings, Task};

/// For taking one piece of the archive, and for getting ready after the last.
const STEP_TIME: Duration = Duration::from_secs(60);
/// If the machine runs out of memory, the kernel should kill a sandbox, and not the worker or the
/// server. It kills bubblewrap, which no bot can do, unless one process of a bot holds most of the
/// memory. So a kill from inside is never taken for one from outside.
const BUBBLEWRAP_OOM_SCORE: i32 = 1000;
const BOT_OOM_SCORE: i32 = 400;

/// Dropping it kills the sandbox.
pub struct StartingSandbox {
    group: ProcessGroup,
    bubblewrap: Child,
    stdin: ChildStdin,
    stdout: ChildStdout,
    stderr: ChildStderr,
    caps: Caps,
    core: usize,
}

/// Dropping it kills the group. Early in its start, bubblewrap's child would otherwise wait for
/// ever for a parent that was killed. Kill it before the parent is reaped, which frees the group's
/// id.
struct ProcessGroup(Option<Pid>);

impl ProcessGroup {
    fn kill(&mut self) {
        if let Some(group) = self.0.take() {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The bot's input, its output, its match file, and the gauge of its waits for its core.
pub struct SandboxIo {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    /// Opened before the bot starts, since the bot could put a link in its place.
    pub match_file: File,
    pub crowding: CrowdingGauge,
}

impl StartingSandbox {
    /// Call it on a thread that lasts, because the sandbox dies with that thread.
    pub fn spawn(
        bubblewrap: &Bubblewrap,
        settings: &SandboxSettings,
        task: Task,
        core: usize,
        archive_bytes: u64,
    ) -> anyhow::Result<Self> {
        let arguments = [
            format!("{task:?}"),
            core.to_string(),
            settings.caps.processes.to_string(),
            settings.caps.disk_bytes.to_string(),
            archive_bytes.to_string(),
        ];
        let spawned = bubblewrap.command(settings, core, &arguments)?.spawn();
        let mut bubblewrap = spawned.context(
            "cannot start bwrap; install bubblewrap 0.8 or later, where every user can run it",
        )?;
        Ok(Self {
            group: ProcessGroup(bubblewrap.id().and_then(|id| Pid::from_raw(id as i32))),
            stdin: bubblewrap.stdin.take().context("it has no stdin")?,
            stdout: bubblewrap.stdout.take().context("it has no stdout")?,
            stderr: bubblewrap.stderr.take().context("it has no stderr")?,
            bubblewrap,
            caps: settings.caps,
            core,
        })
    }

    /// Gives it the next piece of the bot's archive.
    pub async fn feed(&mut self, piece: &[u8]) -> anyhow::Result<()> {
        match timeout(STEP_TIME, self.stdin.write_all(piece)).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(self.explain_failure().await),
        }
    }

    /// Call it after the whole archive. Returns when the bot is about to start.
    pub async fn start(mut self) -> anyhow::Result<(Sandbox, SandboxIo)> {
        let heard = timeout(STEP_TIME, self.stdout.read_u8()).await;
        if !matches!(heard, Ok(Ok(READY))) {
            return Err(self.explain_failure().await);
        }
        let (sandbox, mut io) = self.look_inside().context("cannot look into the sandbox")?;
        // Only now may the bot start, or one that ends at once would look like a sandbox that
        // failed.
        io.stdin.write_u8(READY).await?;
        Ok((sandbox, io))
    }

    async fn explain_failure(&mut self) -> anyhow::Error {
        self.group.kill();
        let mut message = Vec::new();
        let reading = self.stderr.read_to_end(&mut message);
        let _ = timeout(Duration::from_secs(1), reading).await;
        let message = String::from_utf8_lossy(&message);
        anyhow!("the sandbox did not come up: {}", message.trim())
    }

    /// Opens what the worker needs of the sandbox, through `/proc`.
    fn look_inside(mut self) -> anyhow::Result<(Sandbox, SandboxIo)> {
        let id = self.bubblewrap.id().context("it has ended")?;
        let children = std::fs::read_to_string(format!("/proc/{id}/task/{id}/children"))?;
        let child: i32 = children.trim().parse()?;
        let pid = Pid::from_raw(child).context("it has no first process")?;
        let first_process = pidfd_open(pid, PidfdFlags::empty())?;
        raise_oom_score(id as i32, BUBBLEWRAP_OOM_SCORE)?;
        raise_oom_score(child, BOT_OOM_SCORE)?;
        // The first process now dies with bubblewrap.
        self.group.0 = None;
        let sandbox = Sandbox {
            bubblewrap: self.bubblewrap,
            first_process,
            stderr: self.stderr,
            meter: Meter::new(child, self.caps)?.into(),
            core: self.core,
        };
        let io = SandboxIo {
            stdin: self.stdin,
            stdout: self.stdout,
            match_file: File::options()
                .write(true)
                .open(format!("/proc/{child}/root{MATCH_FILE}"))?,
            crowding: CrowdingGauge::connect(child)?,
        };
        Ok((sandbox, io))
    }
}

/// A process may not be allowed a lower score than it has inherited.
fn raise_oom_score(process: i32, least: i32) -> anyhow::Result<()> {
    let path = format!("/proc/{process}/oom_score_adj");
    let inherited: i32 = std::fs::read_to_string(&path)?.trim().parse()?;
    Ok(std::fs::write(path, inherited.max(least).to_string())?)
}
