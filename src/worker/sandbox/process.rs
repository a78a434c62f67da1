//! One running sandbox, from outside: watching it, and leaving nothing of it.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rustix::process::{Signal, pidfd_send_signal};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr};

use super::meter::Meter;
use crate::hosting::{Cap, RunEnd, RunReport};

const KILLED_FROM_OUTSIDE: &str = "its sandbox was killed from outside, perhaps for want of memory";
const STDERR_KEPT: usize = 64 << 10;
/// After this many bytes, stderr is read with pauses. A bot that writes without end then slows
/// itself, and not the worker.
const STDERR_AT_FULL_SPEED: usize = 16 << 20;
const STDERR_PAUSE: Duration = Duration::from_millis(5);

/// Dropping it kills all that is inside.
pub struct Sandbox {
    pub(super) bubblewrap: Child,
    pub(super) first_process: OwnedFd,
    pub(super) stderr: ChildStderr,
    pub(super) meter: Arc<Meter>,
    pub(super) core: usize,
}

impl Sandbox {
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
