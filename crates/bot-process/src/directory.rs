//! Mafia's directory bots, which are run afresh for each wake-up and speak through files.
//!
//! A task here plays the part of a long-lived bot: it reads blocks, and writes one line for each.

use std::fs::{self, File};
use std::future::poll_fn;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use matchline_protocol::{LineReader, MAX_LINE, running_time};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::Command;

use crate::match_file::MATCH_FILE_VARIABLE;
use crate::process::{DRAIN, Process, TAIL_BYTES};
use crate::transcript::Transcript;
use crate::{diagnosis, platform};

const LOCK: &str = ".matchline.lock";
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

pub(crate) struct Directory {
    path: PathBuf,
    shell: PathBuf,
    run_timeout: Duration,
    transcript: Option<Transcript>,
    failed_runs: SyncSender<FailedRun>,
    match_file: Option<PathBuf>,
    /// Keeps other matches out for as long as it is open.
    lock: File,
}

impl Directory {
    pub fn open(
        path: &Path,
        run_timeout: Duration,
        transcript: Option<Transcript>,
        failed_runs: SyncSender<FailedRun>,
        match_file: Option<PathBuf>,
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
        let lock = create(LOCK)?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => {
                bail!(
                    "{} is in use by another match; give each its own copy",
                    path.display()
                )
            }
            locked => locked.with_context(|| {
                format!("cannot lock {}; move it to a local disk", path.display())
            })?,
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
            match_file,
            lock,
        })
    }

    /// Ends when the blocks do, or when the directory can no longer be written.
    pub async fn serve(self, pipe: DuplexStream) -> io::Result<()> {
        let mut pipe = BufReader::new(pipe);
        let introduction = read_block(&mut pipe).await?;
        fs::write(
            self.path.join("players"),
            introduction.split_once('\n').unwrap_or_default().1,
        )?;
        loop {
            fs::write(self.path.join("from_server"), read_block(&mut pipe).await?)?;
            fs::write(self.path.join("to_server"), "")?;
            let answer = self.run().await.unwrap_or_else(|error| {
                failed_run(
                    "failed",
                    format!(
                        "could not be run: {error}{}",
                        diagnosis::advice_on_system(&error)
                    ),
                )
            });
            let answer = match answer {
                Ok(answer) => answer,
                Err(failure) => {
                    let _ = self.failed_runs.try_send(failure);
                    String::new()
                }
            };
            pipe.write_all((answer + "\n").as_bytes()).await?;
        }
    }

    async fn run(&self) -> io::Result<Result<String, FailedRun>> {
        let mut command = Command::new(&self.shell);
        command
            .args(["-c", "./run"])
            .current_dir(&self.path)
            .stdin(Stdio::null())
            .stdout(Stdio::piped());
        command.envs(
            self.match_file
                .as_ref()
                .map(|path| (MATCH_FILE_VARIABLE, path)),
        );
        let mut process = Process::spawn(command)?;
        let mut printed = Vec::new();
        let mut exit = {
            let mut reading = std::pin::pin!(futures::future::maybe_done(keep_start(
                process.stdout(),
                &mut printed
            )));
            let exit = tokio::select! {
            biased;
            never = async { reading.as_mut().await; std::future::pending().await } => never,
            exit = process.supervise(running_time::sleep(self.run_timeout), self.transcript.as_ref()) => exit,
            };
            let _ = running_time::timeout(DRAIN, reading).await;
            exit
        };
        if exit.was_stopped() {
            return Ok(failed_run(
                "overran",
                format!(
                    "took more than {}",
                    humantime::format_duration(self.run_timeout)
                ),
            ));
        } else if exit.failed() {
            exit.stdout = String::from_utf8_lossy(&printed).into();
            return Ok(failed_run(
                if exit.lacks_program() {
                    "missing"
                } else {
                    "failed"
                },
                exit.to_string(),
            ));
        }
        let mut written = Vec::new();
        if let Ok(file) = File::open(self.path.join("to_server")) {
            Read::take(file, ANSWER_BYTES).read_to_end(&mut written)?;
        }
        if written.is_empty()
            && [&b"say "[..], b"vote "]
                .iter()
                .any(|word| printed.starts_with(word))
        {
            return Ok(failed_run(
                "stdout",
                "printed its answer on stdout; write it to the file to_server".into(),
            ));
        }
        Ok(Ok(first_line_with_text(&written[..]).await))
    }
}

impl Drop for Directory {
    /// Closing is not enough: a process that another thread is starting holds a copy of the file
    /// for a moment.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

fn failed_run(kind: &'static str, what: String) -> Result<String, FailedRun> {
    Err(FailedRun {
        kind,
        text: format!("./run answered nothing, because it {what}"),
    })
}

/// Keeps the first bytes of a stream, and drains the rest.
async fn keep_start(stream: Option<impl AsyncRead + Unpin>, start: &mut Vec<u8>) {
    let Some(mut stream) = stream else { return };
    let _ = (&mut stream)
        .take(TAIL_BYTES as u64)
        .read_to_end(start)
        .await;
    let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
}

async fn read_block(pipe: &mut BufReader<DuplexStream>) -> io::Result<String> {
    let mut block = String::new();
    loop {
        match pipe.read_line(&mut block).await? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            1 => return Ok(block[..block.len() - 1].into()),
            _ => {}
        }
    }
}

async fn first_line_with_text(mut text: impl AsyncRead + Unpin) -> String {
    let mut reader = LineReader::new(MAX_LINE);
    loop {
        match poll_fn(|cx| reader.poll_line(cx, &mut text))
            .await
            .or_else(|| reader.take_rest())
        {
            Some(Ok(line)) if line.is_empty() => {}
            Some(Ok(line)) => return line,
            Some(Err(unreadable)) => return unreadable.to_string(),
            None => return String::new(),
        }
    }
}
