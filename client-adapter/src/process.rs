//! Watches over one process: drains its stderr, and makes sure that nothing of it survives.

use std::fmt;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use matchline_protocol::printable;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use crate::Transcript;
use crate::platform::Family;

const TAIL_BYTES: usize = 2048;
const TAIL_LINES: usize = 12;
/// How long the last of stderr is waited for, in case something that escaped holds it open.
const DRAIN: Duration = Duration::from_millis(200);

/// How a bot ended. `Display` gives a sentence without its subject.
#[derive(Debug, Default)]
pub struct Exit {
    /// `None` if it had to be killed.
    status: Option<ExitStatus>,
    stderr: Vec<u8>,
    pub(crate) closed_output: bool,
}

pub(crate) struct Process {
    family: Family,
    stderr: Option<ChildStderr>,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        command.stderr(Stdio::piped()).env_remove("MATCHLINE_TOKEN");
        let mut family = Family::spawn(command)?;
        Ok(Self { stderr: family.0.stderr().take(), family })
    }

    pub fn stdin(&mut self) -> Option<ChildStdin> {
        self.family.0.stdin().take()
    }

    pub fn stdout(&mut self) -> Option<ChildStdout> {
        self.family.0.stdout().take()
    }

    /// Waits until the process exits or `stop` is ready, and then kills all that is left of it.
    pub async fn supervise(self, stop: impl Future, transcript: Option<&Transcript>) -> Exit {
        let (Self { mut family, stderr }, mut tail) = (self, Vec::new());
        let status = {
            let mut draining = std::pin::pin!(futures::future::maybe_done(drain(stderr, &mut tail, transcript)));
            let status = tokio::select! {
                biased;
                status = family.0.wait() => status.ok(),
                _ = stop => None,
                () = async { draining.as_mut().await; std::future::pending().await } => None,
            };
            drop(family);
            let _ = timeout(DRAIN, draining).await;
            status
        };
        Exit { status, stderr: tail, closed_output: false }
    }
}

async fn drain(stderr: Option<ChildStderr>, tail: &mut Vec<u8>, transcript: Option<&Transcript>) {
    let (Some(mut stderr), mut chunk) = (stderr, Vec::with_capacity(16 << 10)) else { return };
    while let Ok(1..) = stderr.read_buf(&mut chunk).await {
        transcript.into_iter().for_each(|transcript| transcript.log_stderr(&chunk));
        tail.append(&mut chunk);
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    }
}

impl Exit {
    pub(crate) fn broken(error: &io::Error) -> Self {
        Self { stderr: error.to_string().into(), ..Self::default() }
    }

    pub(crate) fn was_stopped(&self) -> bool {
        self.status.is_none()
    }

    /// Whether there is more to say than that it was stopped.
    pub fn has_news(&self) -> bool {
        self.status.is_some() || self.closed_output || !self.stderr.is_empty()
    }

    /// Whether it ended as a shell does that cannot find or execute a program.
    pub fn lacks_program(&self) -> bool {
        matches!(self.status.and_then(|status| status.code()), Some(126 | 127))
    }

    /// Whether it ended by itself, and badly.
    pub fn failed(&self) -> bool {
        self.status.is_some_and(|status| !status.success())
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            Some(status) => write!(f, "ended with {}", status.to_string().replace(':', ""))?,
            None if self.closed_output => write!(f, "closed its stdout")?,
            None => write!(f, "was stopped")?,
        }
        let stderr = String::from_utf8_lossy(&self.stderr);
        let lines: Vec<_> = stderr.trim_end().lines().collect();
        if !lines.is_empty() {
            write!(f, "; the last of its stderr:")?;
        }
        lines[lines.len().saturating_sub(TAIL_LINES)..]
            .iter()
            .try_for_each(|line| write!(f, "\n  | {}", printable(line)))
    }
}
