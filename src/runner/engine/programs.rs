//! Runs an engine or its `result` command, and makes sure that nothing of it survives.

use std::pin::pin;
use std::time::Duration;

use futures::future::maybe_done;
use matchline_bot_process::{Exit, Lifetime, Started, command_in_folder, spawn};
use matchline_protocol::running_time;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::oneshot;

use super::messages::{EngineFailure, FailureKind};
use super::scratch::Scratch;

const MOST_OUTPUT_BYTES: u64 = 32 << 20;
/// More of a line than this is no result.
const LONGEST_RESULT: usize = 1 << 20;
/// How long to wait for the end of an output that a process which escaped the kill holds open.
pub const DRAIN_TIME: Duration = Duration::from_secs(1);

/// A process of another user's, as under `sudo`, cannot be killed, and is not waited for for ever.
#[cfg(target_os = "linux")]
const MOST_KILLING_ROUNDS: usize = 1000;

/// A program that has ended.
pub struct FinishedProgram {
    name: &'static str,
    pub stdout: Vec<u8>,
    pub failure: Option<EngineFailure>,
    exit: Exit,
}

impl FinishedProgram {
    /// Runs a command in the scratch folder until it exits, or `interruption` is ready.
    pub async fn of(
        name: &'static str,
        words: &[String],
        scratch: &Scratch,
        stdin: &[u8],
        interruption: impl Future<Output = EngineFailure>,
    ) -> anyhow::Result<Self> {
        let mut command = command_in_folder(&scratch.working_folder(), words)?;
        command.env("TMPDIR", scratch.temporary_folder());
        let (keep_alive, stop) = oneshot::channel::<()>();
        let Started {
            mut input,
            output,
            task,
            ..
        } = spawn(command.into(), stop, None, Lifetime::EndsWithParent)?;
        let mut task = pin!(maybe_done(task));
        let mut stdout = Vec::new();
        let mut output = output.take(MOST_OUTPUT_BYTES + 1);
        // A program need not read its input.
        let writing = async move { drop(input.write_all(stdin).await) };
        let flooding = async {
            let _ = tokio::join!(writing, output.read_to_end(&mut stdout));
            if output.limit() > 0 {
                std::future::pending().await
            }
        };
        let mut failure = tokio::select! {
            () = task.as_mut() => None,
            () = flooding => None,
            failure = interruption => Some(failure),
        };
        drop(keep_alive);
        task.as_mut().await;
        kill_all().await;
        let _ = running_time::timeout(DRAIN_TIME, output.read_to_end(&mut stdout)).await;
        let exit = task.take_output().and_then(Result::ok).unwrap_or_default();
        if output.limit() == 0 {
            failure = Some(EngineFailure::other(format!(
                "{name} printed more than 32 MiB"
            )));
        }
        // A program that fails may have printed a bot's text last, so that is never its result.
        let crash = exit.failed().then(|| EngineFailure {
            kind: FailureKind::Crash,
            offence: format!("{name} failed"),
        });
        Ok(Self {
            name,
            failure: failure.or(crash),
            exit: exit.with_stdout(&stdout),
            stdout,
        })
    }

    /// The last lines of its stdout that are not blank, trimmed.
    pub fn last_lines(&self, count: usize) -> Vec<String> {
        let lines = self
            .stdout
            .rsplit(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii);
        let text =
            |line: &[u8]| String::from_utf8_lossy(&line[..line.len().min(LONGEST_RESULT)]).into();
        let mut lines: Vec<_> = lines
            .filter(|it| !it.is_empty())
            .take(count)
            .map(text)
            .collect();
        lines.reverse();
        lines
    }

    /// How it ended, with the last of both its streams, on lines of their own.
    pub fn account(&self) -> String {
        format!("\n  {} {}", self.name, self.exit)
    }
}

/// Makes this process the parent of whatever its descendants leave behind. Only Linux can.
pub fn adopt_orphans() -> anyhow::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    Ok(())
}

/// Kills every descendant of this process, in whatever group, and waits until all are gone.
/// Elsewhere than on Linux, a program's group is all that is killed.
pub async fn kill_all() {
    #[cfg(target_os = "linux")]
    for _ in 0..MOST_KILLING_ROUNDS {
        use rustix::process::{WaitOptions, wait};

        matchline_bot_process::kill_descendants(std::process::id());
        while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
        if wait(WaitOptions::NOHANG).is_err() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}
