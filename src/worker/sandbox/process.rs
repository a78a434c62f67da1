//! One sandbox, from outside: starting it, watching it, and leaving nothing of it.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use bytes::Bytes;
use matchline_protocol::running_time::timeout;
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use super::bubblewrap::Bubblewrap;
use super::crowding_gauge::CrowdingGauge;
use super::meter::Meter;
use super::paths::{MATCH_FILE, READY};
use crate::hosting::{Cap, RunEnd, RunReport, SandboxSettings, Task};

const STARTING_TIME: Duration = Duration::from_secs(60);
const KILLED_FROM_OUTSIDE: &str = "its sandbox was killed from outside, perhaps for want of memory";
/// If the machine runs out of memory, the kernel should kill a sandbox, and not the worker or the
/// server. It kills bubblewrap, which no bot can do, unless one process of a bot holds most of the
/// memory. So a kill from inside is never taken for one from outside.
const BUBBLEWRAP_OOM_SCORE: i32 = 1000;
const BOT_OOM_SCORE: i32 = 400;
const STDERR_KEPT: usize = 64 << 10;
/// After this many bytes, stderr is read with pauses. A bot that writes without end then slows
/// itself, and not the worker.
const STDERR_AT_FULL_SPEED: usize = 16 << 20;
const STDERR_PAUSE: Duration = Duration::from_millis(5);

/// Dropping it kills all that is inside.
pub struct Sandbox {
    bubblewrap: Child,
    first_process: OwnedFd,
    stderr: ChildStderr,
    meter: Arc<Meter>,
    core: usize,
}

/// The bot's input, its output, its match file, and the gauge of its waits for its core.
pub struct SandboxIo {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    /// Opened before the bot starts, since the bot could put a link in its place.
    pub match_file: File,
    pub crowding: CrowdingGauge,
}

impl Sandbox {
    /// Returns when the bot is about to start. Call it on a thread that lasts, because the sandbox
    /// dies with that thread.
    pub async fn start(
        bubblewrap: &Bubblewrap,
        settings: &SandboxSettings,
        task: Task,
        core: usize,
        archive: &[u8],
    ) -> anyhow::Result<(Self, SandboxIo)> {
        let arguments = [
            format!("{task:?}"),
            core.to_string(),
            settings.caps.processes.to_string(),
            settings.caps.disk_bytes.to_string(),
            archive.len().to_string(),
        ];
        let spawned = bubblewrap.command(settings, &arguments)?.spawn();
        let mut bubblewrap =
            spawned.context("cannot start bwrap; install bubblewrap 0.8 or later")?;
        let mut stdin = bubblewrap.stdin.take().context("it has no stdin")?;
        let mut stdout = bubblewrap.stdout.take().context("it has no stdout")?;
        let mut stderr = bubblewrap.stderr.take().context("it has no stderr")?;
        let starting = async {
            stdin.write_all(archive).await?;
            stdout.read_u8().await
        };
        if !matches!(timeout(STARTING_TIME, starting).await, Ok(Ok(READY))) {
            bubblewrap.kill().await?;
            let mut message = Vec::new();
            let _ = timeout(Duration::from_secs(1), stderr.read_to_end(&mut message)).await;
            bail!(
                "the sandbox did not come up: {}",
                String::from_utf8_lossy(&message).trim()
            );
        }
        let inside =
            SandboxHandles::open(&bubblewrap, settings).context("cannot look into the sandbox")?;
        // Only now may the bot start, or one that ends at once would look like a sandbox that
        // failed.
        stdin.write_u8(READY).await?;
        let sandbox = Self {
            bubblewrap,
            first_process: inside.first_process,
            stderr,
            meter: inside.meter.into(),
            core,
        };
        let io = SandboxIo {
            stdin,
            stdout,
            match_file: inside.match_file,
            crowding: inside.crowding,
        };
        Ok((sandbox, io))
    }

    /// Waits until the bot ends, passes a cap, or `stop` is ready. No process of it is left
    /// afterwards.
    pub async fn supervise(self, stop: impl Future) -> RunReport {
        let Self {
            mut bubblewrap,
            first_process,
            stderr,
            meter,
            core,
        } = self;
        let watching = async {
            let end = tokio::select! {
                biased;
                status = bubblewrap.wait() => match status.ok().and_then(|status| status.code()) {
                    _ if meter.has_passed_disk_cap() => RunEnd::Passed(Cap::Disk),
                    Some(code) => RunEnd::Exited(code),
                    // Nothing inside can signal bubblewrap.
                    None => RunEnd::Failed(KILLED_FROM_OUTSIDE.into()),
                },
                _ = stop => RunEnd::Stopped,
                watched = meter.clone().watch(core) => match watched {
                    Ok(cap) => RunEnd::Passed(cap),
                    Err(why) => RunEnd::Failed(format!("it cannot be metered: {why}")),
                },
            };
            // Killing the first process makes the kernel kill all the others.
            let _ = pidfd_send_signal(&first_process, Signal::KILL);
            let _ = bubblewrap.wait().await;
            end
        };
        let (end, stderr) = tokio::join!(watching, read_stderr_tail(stderr));
        RunReport { end, stderr }
    }
}

/// What the worker opens through `/proc`, once a sandbox is up.
struct SandboxHandles {
    first_process: OwnedFd,
    meter: Meter,
    match_file: File,
    crowding: CrowdingGauge,
}

impl SandboxHandles {
    fn open(bubblewrap: &Child, settings: &SandboxSettings) -> anyhow::Result<Self> {
        let id = bubblewrap.id().context("it has ended")?;
        let children = std::fs::read_to_string(format!("/proc/{id}/task/{id}/children"))?;
        let child: i32 = children.trim().parse()?;
        let pid = Pid::from_raw(child).context("it has no first process")?;
        let first_process = pidfd_open(pid, PidfdFlags::empty())?;
        raise_oom_score(id as i32, BUBBLEWRAP_OOM_SCORE)?;
        raise_oom_score(child, BOT_OOM_SCORE)?;
        let match_file = File::options()
            .write(true)
            .open(format!("/proc/{child}/root{MATCH_FILE}"))?;
        Ok(Self {
            first_process,
            meter: Meter::new(child, settings.caps)?,
            crowding: CrowdingGauge::connect(child)?,
            match_file,
        })
    }
}

/// A process may not be allowed a lower score than it has inherited.
fn raise_oom_score(process: i32, least: i32) -> anyhow::Result<()> {
    let path = format!("/proc/{process}/oom_score_adj");
    let inherited: i32 = std::fs::read_to_string(&path)?.trim().parse()?;
    Ok(std::fs::write(path, inherited.max(least).to_string())?)
}

async fn read_stderr_tail(mut stderr: ChildStderr) -> Bytes {
    let mut kept = Vec::new();
    let mut total = 0;
    let mut chunk = Vec::with_capacity(STDERR_KEPT);
    while let Ok(count @ 1..) = stderr.read_buf(&mut chunk).await {
        kept.append(&mut chunk);
        if kept.len() > 2 * STDERR_KEPT {
            kept.drain(..kept.len() - STDERR_KEPT);
        }
        total += count;
        if total > STDERR_AT_FULL_SPEED {
            tokio::time::sleep(STDERR_PAUSE).await;
        }
    }
    if total <= STDERR_KEPT {
        return kept.into();
    }
    let notice = format!("({} bytes came before this)\n", total - STDERR_KEPT);
    [notice.as_bytes(), &kept[kept.len() - STDERR_KEPT..]]
        .concat()
        .into()
}
