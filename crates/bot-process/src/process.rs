//! Supervises one process: drains its stderr, and makes sure that nothing of it survives.

use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;
use std::{fmt, io};

use futures::future::maybe_done;
use matchline_protocol::running_time::timeout;
use matchline_protocol::{VerbPhrase, printable};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use crate::platform::ProcessTree;
use crate::transcript::Transcript;

/// How much of a failed bot's output is kept, in bytes and in lines, to show to its author.
pub(crate) const TAIL_BYTES: usize = 2048;
pub(crate) const TAIL_LINES: usize = 12;
/// How long to wait for the end of a stream, which a child that escaped the kill may hold open.
pub(crate) const DRAIN_TIME: Duration = Duration::from_millis(200);

/// How a bot ended. It is displayed as a [`VerbPhrase`], followed by the last of its output.
#[derive(Debug, Default)]
pub struct Exit {
    /// `None` if it had to be killed.
    status: Option<Termination>,
    stderr: Vec<u8>,
    /// The last of its stdout, if that may hold its error.
    pub(crate) stdout: String,
    pub(crate) closed_output: bool,
    /// Advice for the author, if the code that ran the bot knows why it ended.
    pub remedy: Option<String>,
}

#[derive(Debug)]
struct Termination {
    /// `None` if the process did not exit normally, as after a signal.
    code: Option<i32>,
    description: VerbPhrase,
    has_bad_address: bool,
}

impl From<ExitStatus> for Termination {
    fn from(status: ExitStatus) -> Self {
        Self {
            code: status.code(),
            has_bad_address: is_bad_address(crate::platform::shell_status(status)),
            description: format!("ended with {}", status.to_string().replace(':', "")).into(),
        }
    }
}

/// Whether this status, as a shell gives it, is that of SIGSEGV, or of its two kin on Windows.
fn is_bad_address(status: Option<i32>) -> bool {
    matches!(
        status.map(i32::cast_unsigned),
        Some(139 | 0xC000_0005 | 0xC000_00FD)
    )
}

pub(crate) struct Process {
    tree: ProcessTree,
    stderr: Option<ChildStderr>,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        command.stderr(Stdio::piped()).env_remove("MATCHLINE_TOKEN");
        let mut tree = ProcessTree::spawn(command)?;
        Ok(Self {
            stderr: tree.root.stderr().take(),
            tree,
        })
    }

    pub fn id(&self) -> Option<u32> {
        self.tree.root.id()
    }

    pub fn stdin(&mut self) -> Option<ChildStdin> {
        self.tree.root.stdin().take()
    }

    pub fn stdout(&mut self) -> Option<ChildStdout> {
        self.tree.root.stdout().take()
    }

    /// Waits until the process exits or `stop` is ready, and then kills all that is left of it.
    pub async fn supervise(self, stop: impl Future, transcript: Option<&Transcript>) -> Exit {
        let Self { mut tree, stderr } = self;
        let mut tail = Vec::new();
        let status = {
            let mut draining = pin!(maybe_done(drain(stderr, &mut tail, transcript)));
            let status = tokio::select! {
                biased;
                status = tree.wait() => status.ok().map(Termination::from),
                _ = stop => None,
                () = async { draining.as_mut().await; std::future::pending().await } => None,
            };
            drop(tree);
            let _ = timeout(DRAIN_TIME, draining).await;
            status
        };
        Exit {
            status,
            stderr: tail,
            ..Exit::default()
        }
    }
}

/// Reads stderr to its end, and keeps the last [`TAIL_BYTES`] in `tail`.
async fn drain(stderr: Option<ChildStderr>, tail: &mut Vec<u8>, transcript: Option<&Transcript>) {
    let Some(mut stderr) = stderr else { return };
    let mut chunk = Vec::with_capacity(16 << 10);
    while let Ok(1..) = stderr.read_buf(&mut chunk).await {
        if let Some(transcript) = transcript {
            transcript.log_stderr(&chunk);
        }
        tail.append(&mut chunk);
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    }
}

impl Exit {
    /// For a bot that ran elsewhere. `description` is absent if it had to be killed.
    pub fn reported(code: Option<i32>, description: Option<VerbPhrase>, stderr: Vec<u8>) -> Self {
        Self {
            status: description.map(|description| Termination {
                code,
                description,
                has_bad_address: is_bad_address(code),
            }),
            stderr,
            ..Self::default()
        }
    }

    /// Has the end of this output shown with it.
    pub fn with_stdout(self, stdout: &[u8]) -> Self {
        let tail = &stdout[stdout.len().saturating_sub(TAIL_BYTES)..];
        Self {
            stdout: String::from_utf8_lossy(tail).into(),
            ..self
        }
    }

    pub(crate) fn from_error(error: &io::Error) -> Self {
        Self {
            stderr: error.to_string().into(),
            ..Self::default()
        }
    }

    pub(crate) fn has_stderr(&self) -> bool {
        !self.stderr.is_empty()
    }

    pub(crate) fn was_stopped(&self) -> bool {
        self.status.is_none()
    }

    /// Whether there is more to say than that it was stopped.
    pub fn is_worth_reporting(&self) -> bool {
        self.status.is_some() || self.closed_output || !self.stderr.is_empty()
    }

    /// Whether the exit status is that of a shell that cannot find or execute a program.
    pub fn lacks_program(&self) -> bool {
        let code = self.status.as_ref().and_then(|status| status.code);
        matches!(code, Some(126 | 127))
    }

    /// Whether it was ended for a use of memory that it does not have, as by a stack overflow.
    pub fn has_bad_address(&self) -> bool {
        self.status
            .as_ref()
            .is_some_and(|status| status.has_bad_address)
    }

    /// Whether the bot ended by itself, with a status other than 0.
    pub fn failed(&self) -> bool {
        self.status
            .as_ref()
            .is_some_and(|status| status.code != Some(0))
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.status {
            Some(status) => f.write_str(&status.description)?,
            None if self.closed_output => write!(f, "closed its stdout")?,
            None => write!(f, "was stopped")?,
        }
        let stderr = String::from_utf8_lossy(&self.stderr);
        let mut separator = "; ";
        for (stream, text) in [("stdout", self.stdout.as_str()), ("stderr", &stderr)] {
            let lines: Vec<_> = text.trim_end().lines().collect();
            if lines.is_empty() {
                continue;
            }
            write!(f, "{separator}the last of its {stream}:")?;
            separator = "\n  and ";
            for line in &lines[lines.len().saturating_sub(TAIL_LINES)..] {
                write!(f, "\n  | {}", printable(line))?;
            }
        }
        Ok(())
    }
}
