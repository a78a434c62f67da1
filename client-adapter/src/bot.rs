//! A running bot, as a pair of line streams.

use std::ffi::OsString;
use std::future::poll_fn;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::mpsc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use anyhow::{anyhow, bail};
use matchline_protocol::{LineReader, LineWriter, MAX_LINE, quote};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::directory::Directory;
use crate::process::{Exit, Process};
use crate::{Mishap, Transcript, diagnosis, platform};

/// A bot that has closed its output gets this long to exit, so that its own exit status can be reported.
const EXIT_TIME: Duration = Duration::from_millis(500);

/// How to start a bot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Launch {
    /// `unset` names environment variables that it does not inherit.
    Program { path: OsString, arguments: Vec<OsString>, unset: &'static [&'static str] },
    /// A command line for the system's shell.
    Shell(String),
    /// A Mafia bot that is run once for each wake-up.
    Directory { path: PathBuf, run_timeout: Duration },
}

impl Launch {
    /// Starts the bot with no input, to see whether it can start, and returns its first line if one comes in time.
    pub async fn probe(&self, patience: Duration) -> anyhow::Result<Option<String>> {
        let mut bot = Bot::start(self, None)?;
        let first = timeout(patience, poll_fn(|cx| bot.poll_line(cx))).await.ok().flatten();
        let exit = bot.stop().await;
        let (program, shown) = match self {
            Self::Shell(line) => (line.split_whitespace().next().unwrap_or_default().as_ref(), quote(line)),
            Self::Program { path, .. } => (Path::new(path), quote(&path.to_string_lossy())),
            Self::Directory { .. } => return Ok(first),
        };
        if first.is_none() && exit.failed() {
            program.is_file().then(|| diagnosis::check_script(program)).transpose()?;
            bail!("cannot start {shown}: before any input, it {exit}");
        }
        Ok(first)
    }
}

/// Dropping it kills the bot and everything that the bot started.
pub struct Bot {
    input: Box<dyn AsyncWrite + Send + Unpin>,
    output: Box<dyn AsyncRead + Send + Unpin>,
    writer: LineWriter,
    reader: LineReader,
    has_ended: bool,
    exit: Exit,
    transcript: Option<Transcript>,
    mishaps: mpsc::Receiver<Mishap>,
    /// Dropping the sender tells the supervisor to stop.
    supervisor: Option<(oneshot::Sender<()>, JoinHandle<Exit>)>,
}

impl Bot {
    pub fn start(launch: &Launch, transcript: Option<Transcript>) -> anyhow::Result<Self> {
        let ((alive, stop), (report, mishaps), log) = (oneshot::channel(), mpsc::sync_channel(8), transcript.clone());
        let (input, output, supervisor) = match launch {
            Launch::Program { path, arguments, unset } => {
                let mut command = Command::new(path);
                command.args(arguments);
                unset.iter().for_each(|name| _ = command.env_remove(name));
                spawn(command, stop, log)?
            }
            Launch::Shell(line) => spawn(platform::shell(line), stop, log)?,
            Launch::Directory { path, run_timeout } => {
                impersonate(Directory::open(path, *run_timeout, log, report)?, stop)
            }
        };
        let (writer, reader, supervisor) =
            (LineWriter::default(), LineReader::new(MAX_LINE), Some((alive, supervisor)));
        Ok(Self {
            input,
            output,
            writer,
            reader,
            has_ended: false,
            exit: Exit::default(),
            transcript,
            mishaps,
            supervisor,
        })
    }

    /// What has gone wrong without ending the bot. Each comes just before the blank line that it caused.
    pub fn next_mishap(&mut self) -> Option<Mishap> {
        self.mishaps.try_recv().ok()
    }

    /// Queues whole lines. They are written by [`Self::flush`].
    pub fn send(&mut self, lines: &str) {
        self.writer.push(lines);
        self.transcript.iter().filter(|_| !lines.is_empty()).for_each(|transcript| transcript.log('<', lines));
    }

    /// Writes what the bot takes, and arranges a wake-up for the rest. A bot need not read at all.
    pub fn flush(&mut self, cx: &mut Context<'_>) {
        let _ = self.writer.poll_flush(cx, &mut self.input);
    }

    /// Writes what is queued, and ends the bot's input.
    pub async fn close_input(&mut self) {
        let _ = poll_fn(|cx| self.writer.poll_flush(cx, &mut self.input)).await;
        self.input = Box::new(tokio::io::sink());
    }

    /// The bot's next line, trimmed, or `None` once its output has ended.
    pub fn poll_line(&mut self, cx: &mut Context<'_>) -> Poll<Option<String>> {
        let line = ready!(self.reader.poll_line(cx, &mut self.output)).or_else(|| self.reader.take_rest());
        let line = line.map(|line| line.unwrap_or_else(|unreadable| unreadable.to_string()));
        self.has_ended = line.is_none();
        self.transcript.iter().zip(&line).for_each(|(transcript, line)| transcript.log('>', line));
        Poll::Ready(line)
    }

    /// Whether the bot has written anything, even part of a line.
    pub fn has_printed(&self) -> bool {
        self.reader.bytes_read() > 0
    }

    /// Kills the bot unless it is ending by itself, and says how it ended.
    pub async fn stop(&mut self) -> &Exit {
        if let Some((alive, mut supervisor)) = self.supervisor.take() {
            let by_itself = if self.has_ended { timeout(EXIT_TIME, &mut supervisor).await.ok() } else { None };
            drop(alive);
            self.exit = match by_itself {
                Some(exit) => exit,
                None => supervisor.await,
            }
            .unwrap_or_default();
            self.exit.closed_output = self.has_ended;
        }
        &self.exit
    }
}

type Started = (Box<dyn AsyncWrite + Send + Unpin>, Box<dyn AsyncRead + Send + Unpin>, JoinHandle<Exit>);

fn spawn(mut command: Command, stop: oneshot::Receiver<()>, log: Option<Transcript>) -> anyhow::Result<Started> {
    let program = PathBuf::from(command.as_std().get_program());
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut process = Process::spawn(command).map_err(|error| diagnosis::cannot_start(&program, &error))?;
    let (input, output) = process.stdin().zip(process.stdout()).ok_or_else(|| anyhow!("the bot has no pipes"))?;
    Ok((Box::new(input), Box::new(output), tokio::spawn(async move { process.supervise(stop, log.as_ref()).await })))
}

fn impersonate(directory: Directory, stop: oneshot::Receiver<()>) -> Started {
    let (near, far) = tokio::io::duplex(MAX_LINE);
    let (output, input) = tokio::io::split(near);
    let supervisor = async move {
        tokio::select! {
            _ = stop => Exit::default(),
            served = directory.serve(far) => served.err().as_ref().map(Exit::broken).unwrap_or_default(),
        }
    };
    (Box::new(input), Box::new(output), tokio::spawn(supervisor))
}
