//! Mafia's directory bots, which are run afresh for each wake-up and speak through files.
//!
//! A task makes one look like a long-lived bot: it reads blocks, and writes one line for each.

use std::fmt::Display;
use std::fs::{self, File};
use std::future::poll_fn;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::process::Stdio;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use futures::future::maybe_done;
use matchline_protocol::{LineReader, MAX_LINE, running_time};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::Command;

use crate::environment::Environment;
use crate::process::{DRAIN_TIME, Exit, Process, TAIL_BYTES};
use crate::transcript::Transcript;
use crate::{diagnosis, platform};

const LOCK_FILE: &str = ".matchline.lock";
/// How much of `to_server` is searched for an answer.
const ANSWER_BYTES: u64 = 64 << 10;

/// A run that answered nothing because something went wrong.
#[derive(Debug)]
#[non_exhaustive]
pub struct FailedRun {
    /// Failures of one kind are reported only once.
    pub kind: &'static str,
    pub text: String,
}

impl FailedRun {
    /// `cause` completes the sentence "because it ...".
    fn new(kind: &'static str, cause: impl Display) -> Self {
        Self {
            kind,
            text: format!("./run answered nothing, because it {cause}"),
        }
    }

    fn could_not_run(error: io::Error) -> Self {
        let advice = diagnosis::advice_on_system(&error);
        Self::new("failed", format!("could not be run: {error}{advice}"))
    }
}

pub(crate) struct DirectoryBot {
    path: PathBuf,
    shell: PathBuf,
    run_timeout: Duration,
    transcript: Option<Transcript>,
    failed_runs: SyncSender<FailedRun>,
    environment: Environment,
    /// Keeps other matches out for as long as it is open.
    lock: File,
}

impl DirectoryBot {
    pub fn open(
        path: &Path,
        run_timeout: Duration,
        transcript: Option<Transcript>,
        failed_runs: SyncSender<FailedRun>,
        environment: Environment,
    ) -> anyhow::Result<Self> {
        diagnosis::check_script(&path.join("run"))?;
        let shell = platform::unix_shell().context(
            "a directory bot needs sh on the PATH; install Git for Windows, and run this in its \
             Git Bash",
        )?;
        let create = |name: &str| {
            // Windows cannot lock a file that is open only for appending.
            let file = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(path.join(name));
            file.map_err(|error| {
                let advice = match error.kind() {
                    io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                        "; the bot's directory must be writable"
                    }
                    _ => diagnosis::advice_on_system(&error),
                };
                anyhow!("cannot write {name} in {}: {error}{advice}", path.display())
            })
        };
        let lock = create(LOCK_FILE)?;
        let shown = path.display();
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => {
                bail!("{shown} is in use by another match; give each its own copy")
            }
            locked => {
                locked.with_context(|| format!("cannot lock {shown}; move it to a local disk"))?
            }
        }
        for name in ["players", "from_server", "to_server"] {
            create(name)?;
        }
        Ok(Self {
            path: path.into(),
            shell,
            run_timeout,
            transcript,
            failed_runs,
            environment,
            lock,
        })
    }

    /// Runs the bot for each block, until the pipe closes or the directory can no longer be
    /// written.
    pub async fn serve(self, pipe: DuplexStream) -> io::Result<()> {
        let mut pipe = BufReader::new(pipe);
        let introduction = read_block(&mut pipe).await?;
        let (_own_name, players) = introduction.split_once('\n').unwrap_or_default();
        fs::write(self.path.join("players"), players)?;
        loop {
            fs::write(self.path.join("from_server"), read_block(&mut pipe).await?)?;
            fs::write(self.path.join("to_server"), "")?;
            let answer = match self.run().await {
                Ok(answer) => answer,
                Err(failure) => {
                    let _ = self.failed_runs.try_send(failure);
                    String::new()
                }
            };
            pipe.write_all((answer + "\n").as_bytes()).await?;
        }
    }

    /// Runs `./run` once, and returns its answer.
    async fn run(&self) -> Result<String, FailedRun> {
        let mut printed = Vec::new();
        let mut exit = self
            .execute(&mut printed)
            .await
            .map_err(FailedRun::could_not_run)?;
        if exit.was_stopped() {
            let limit = humantime::format_duration(self.run_timeout);
            return Err(FailedRun::new("overran", format!("took more than {limit}")));
        }
        if exit.failed() {
            exit.stdout = String::from_utf8_lossy(&printed).into();
            let kind = if exit.lacks_program() {
                "missing"
            } else {
                "failed"
            };
            return Err(FailedRun::new(kind, exit));
        }
        let mut written = Vec::new();
        if let Ok(file) = File::open(self.path.join("to_server")) {
            Read::take(file, ANSWER_BYTES)
                .read_to_end(&mut written)
                .map_err(FailedRun::could_not_run)?;
        }
        let printed_an_answer = printed.starts_with(b"say ") || printed.starts_with(b"vote ");
        if written.is_empty() && printed_an_answer {
            let cause = "printed its answer on stdout; write it to the file to_server";
            return Err(FailedRun::new("stdout", cause));
        }
        Ok(first_line_with_text(&written[..]).await)
    }

    /// Waits for `./run` to exit, or kills it at the time limit. `printed` gets the start of its
    /// stdout.
    async fn execute(&self, printed: &mut Vec<u8>) -> io::Result<Exit> {
        let mut command = Command::new(&self.shell);
        command
            .args(["-c", "./run"])
            .current_dir(&self.path)
            .stdin(Stdio::null())
            .stdout(Stdio::piped());
        command.envs(self.environment.iter().cloned());
        let mut process = Process::spawn(command)?;
        let mut reading = pin!(maybe_done(read_start_and_drain(process.stdout(), printed)));
        let time_limit = running_time::sleep(self.run_timeout);
        let exit = tokio::select! {
            biased;
            never = async { reading.as_mut().await; std::future::pending().await } => never,
            exit = process.supervise(time_limit, self.transcript.as_ref()) => exit,
        };
        let _ = running_time::timeout(DRAIN_TIME, reading).await;
        Ok(exit)
    }
}

impl Drop for DirectoryBot {
    /// Closing is not enough: a process that another thread is starting holds a copy of the file
    /// for a moment.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

async fn read_start_and_drain(stream: Option<impl AsyncRead + Unpin>, start: &mut Vec<u8>) {
    let Some(mut stream) = stream else { return };
    let _ = (&mut stream)
        .take(TAIL_BYTES as u64)
        .read_to_end(start)
        .await;
    let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
}

/// Reads up to a blank line, which is left out.
async fn read_block(pipe: &mut BufReader<DuplexStream>) -> io::Result<String> {
    let mut block = String::new();
    loop {
        match pipe.read_line(&mut block).await? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            1 => {
                block.pop();
                return Ok(block);
            }
            _ => {}
        }
    }
}

async fn first_line_with_text(mut text: impl AsyncRead + Unpin) -> String {
    let mut reader = LineReader::new(MAX_LINE);
    loop {
        let line = poll_fn(|cx| reader.poll_line(cx, &mut text)).await;
        match line.or_else(|| reader.take_rest()) {
            Some(Ok(line)) if line.is_empty() => {}
            Some(Ok(line)) => return line,
            Some(Err(unreadable)) => return unreadable.to_string(),
            None => return String::new(),
        }
    }
}
