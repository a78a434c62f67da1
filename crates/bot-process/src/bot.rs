//! A running bot, as a pair of line streams.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use anyhow::bail;
use matchline_protocol::running_time::timeout;
use matchline_protocol::{Control, LineReader, LineWriter, MAX_LINE, VerbPhrase, quote};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::directory::{Directory, FailedRun};
use crate::launch::{Launch, Lifetime, Started, command_in_folder, serve_directory, spawn};
use crate::match_file::{self, MATCH_FILE_VARIABLE, MatchDetails, MatchFileWriter};
use crate::process::{DRAIN, Exit, TAIL_LINES};
use crate::transcript::Transcript;
use crate::{diagnosis, platform, procfs};

/// A bot that has closed its output gets this long to exit, so that its own exit status can be
/// reported.
const EXIT_TIME: Duration = Duration::from_millis(500);

/// More lines than a pipe holds, so that an endless writer that escaped is not read for ever.
const MOST_UNREAD_LINES: usize = 1 << 16;

impl Launch {
    /// Starts the bot with no input, to see whether it can start, and returns its first line if one
    /// comes in time.
    ///
    /// A first line that is not a greeting may be the start of an error, so the bot then gets time
    /// to exit.
    pub async fn probe(
        &self,
        patience: Duration,
        is_greeting: impl Fn(&str) -> bool,
    ) -> anyhow::Result<Option<String>> {
        let mut bot = Bot::start_player(self, None)?;
        let first = timeout(patience, poll_fn(|cx| bot.poll_line(cx)))
            .await
            .ok()
            .flatten();
        let exit = match &first {
            Some(line) if is_greeting(line) => {
                bot.stop().await;
                return Ok(first);
            }
            Some(_) => bot.stop_after_bad_reply().await,
            None => bot.stop().await,
        };
        let (program, shown) = match self {
            Self::Shell(line) => (
                line.split_whitespace().next().unwrap_or_default().as_ref(),
                quote(line),
            ),
            Self::Program { path, .. } => (Path::new(path), quote(&path.to_string_lossy())),
            Self::InFolder { .. } | Self::Directory { .. } | Self::Elsewhere(_) => {
                return Ok(first);
            }
        };
        if exit.failed() {
            if first.is_none() && program.is_file() {
                diagnosis::check_script(program)?;
            }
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
    has_had_input: bool,
    /// The last lines that it printed, in case they are its error.
    last_lines: VecDeque<String>,
    /// `None` unless it is a process on this machine.
    process_id: Option<u32>,
    is_directory: bool,
    exit: Exit,
    transcript: Option<Transcript>,
    failed_runs: mpsc::Receiver<FailedRun>,
    supervisor: Option<Supervisor>,
    match_file: Option<MatchFileWriter>,
    /// Its match's `@start`.
    match_details: Option<MatchDetails>,
}

/// The task that owns the bot's process.
struct Supervisor {
    /// Dropping it tells the task to kill the bot.
    keep_alive: oneshot::Sender<()>,
    task: JoinHandle<Exit>,
}

impl Bot {
    pub fn start(launch: &Launch, transcript: Option<Transcript>) -> anyhow::Result<Self> {
        Self::start_with(launch, transcript, None)
    }

    /// Starts it with a match file, if this machine has a temporary folder that can be written.
    pub fn start_player(launch: &Launch, transcript: Option<Transcript>) -> anyhow::Result<Self> {
        if !matches!(launch, Launch::Elsewhere(_))
            && let Ok((path, writer)) = match_file::create()
        {
            return Ok(Self {
                match_file: Some(writer),
                ..Self::start_with(launch, transcript, Some(path))?
            });
        }
        Self::start(launch, transcript)
    }

    fn start_with(
        launch: &Launch,
        transcript: Option<Transcript>,
        match_path: Option<PathBuf>,
    ) -> anyhow::Result<Self> {
        let spawn = |mut command: Command, stop, log, lifetime| {
            command.envs(match_path.as_ref().map(|path| (MATCH_FILE_VARIABLE, path)));
            spawn(command, stop, log, lifetime)
        };
        let (keep_alive, stop) = oneshot::channel();
        let (report, failed_runs) = mpsc::sync_channel(8);
        let log = transcript.clone();
        let Started {
            input,
            output,
            task,
            process_id,
            match_file,
        } = match launch {
            Launch::Program {
                path,
                arguments,
                unset,
            } => {
                let mut command = Command::new(path);
                command.args(arguments);
                for name in *unset {
                    command.env_remove(name);
                }
                spawn(command, stop, log, Lifetime::Loose)?
            }
            Launch::Shell(line) => spawn(platform::shell(line), stop, log, Lifetime::Loose)?,
            Launch::InFolder {
                folder,
                words,
                environment,
            } => {
                let mut command = Command::from(command_in_folder(folder, words)?);
                command.envs(environment.iter().cloned());
                spawn(command, stop, log, Lifetime::Tethered)?
            }
            Launch::Directory { path, run_timeout } => serve_directory(
                Directory::open(path, *run_timeout, log, report, match_path)?,
                stop,
            ),
            Launch::Elsewhere(starter) => starter.start(stop),
        };
        Ok(Self {
            input,
            output,
            writer: LineWriter::default(),
            reader: LineReader::new(MAX_LINE),
            has_ended: false,
            has_had_input: false,
            last_lines: VecDeque::new(),
            process_id,
            is_directory: launch.is_directory(),
            exit: Exit::default(),
            transcript,
            failed_runs,
            supervisor: Some(Supervisor { keep_alive, task }),
            match_file,
            match_details: None,
        })
    }

    /// Fills in its match file. Call it before the match's first line is sent.
    pub fn announce(&mut self, details: MatchDetails) {
        if let Some(write) = &self.match_file {
            write(details.file_text(None));
        }
        self.match_details = Some(details);
    }

    /// Adds the result to its match file, ends its input, and gives it so long to exit.
    pub async fn linger(&mut self, end: &Control, time: Duration) {
        if let Some((write, details)) = self.match_file.as_ref().zip(self.match_details.as_ref()) {
            write(details.file_text(Some(end)));
        }
        let leaving = async {
            self.close_input().await;
            self.read_to_end().await;
        };
        let _ = timeout(time, leaving).await;
    }

    /// `None` unless it is a process on this machine.
    pub fn process_id(&self) -> Option<u32> {
        self.process_id
    }

    /// Changes how long a line of the bot's may be.
    pub fn set_line_limit(&mut self, bytes: usize) {
        self.reader.set_limit(bytes);
    }

    /// What has gone wrong without ending the bot. Each comes just before the blank line that it
    /// caused.
    pub fn next_failed_run(&mut self) -> Option<FailedRun> {
        self.failed_runs.try_recv().ok()
    }

    /// Queues whole lines. They are written by [`Self::flush`].
    pub fn send(&mut self, lines: &str) {
        self.writer.push(lines);
        self.has_had_input |= !lines.is_empty();
        if let Some(transcript) = &self.transcript
            && !lines.is_empty()
        {
            transcript.log('<', lines);
        }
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
        let line =
            ready!(self.reader.poll_line(cx, &mut self.output)).or_else(|| self.reader.take_rest());
        let line = line.map(|line| line.unwrap_or_else(|unreadable| unreadable.to_string()));
        self.has_ended = line.is_none();
        if let Some(transcript) = &self.transcript
            && let Some(line) = &line
        {
            transcript.log('>', line);
        }
        if let Some(line) = &line {
            self.remember(line);
        }
        Poll::Ready(line)
    }

    fn remember(&mut self, line: &str) {
        // The oldest line's buffer is used again, so that a move costs no allocation.
        let oldest = if self.last_lines.len() == TAIL_LINES {
            self.last_lines.pop_front()
        } else {
            None
        };
        let mut buffer = oldest.unwrap_or_default();
        line[..line.floor_char_boundary(MAX_LINE)].clone_into(&mut buffer);
        self.last_lines.push_back(buffer);
    }

    /// What can be seen of why a first reply has not come.
    pub fn explain_silence(&self) -> VerbPhrase {
        let explanation = match self.process_id {
            None => "has not finished its first run",
            Some(id) if procfs::core_demand(id).is_busy => {
                "has not replied, and is still computing or waiting for a core"
            }
            Some(_) if self.has_printed() => {
                "printed no whole line: does its reply end with a newline?"
            }
            Some(_) => "printed nothing: is stdout flushed?",
        };
        explanation.into()
    }

    /// For how long the running bot has been ready to run while other work had the cores. Only
    /// Linux says.
    pub fn time_without_a_core(&self) -> Duration {
        self.process_id
            .map(|id| procfs::core_demand(id).longest_wait)
            .unwrap_or_default()
    }

    /// Whether the bot has written anything, even part of a line.
    pub fn has_printed(&self) -> bool {
        self.reader.bytes_read() > 0
    }

    /// Kills the bot unless it is ending by itself, and says how it ended.
    pub async fn stop(&mut self) -> &Exit {
        let may_be_exiting = self.has_ended;
        self.finish(may_be_exiting).await
    }

    /// As [`Self::stop`], for a bot whose last line may be the start of the error with which it is
    /// about to exit.
    pub async fn stop_after_bad_reply(&mut self) -> &Exit {
        self.finish(!self.is_directory).await
    }

    async fn finish(&mut self, may_be_exiting: bool) -> &Exit {
        let Some(Supervisor {
            keep_alive,
            mut task,
        }) = self.supervisor.take()
        else {
            return &self.exit;
        };
        let by_itself = if may_be_exiting {
            timeout(EXIT_TIME, &mut task).await.ok()
        } else {
            None
        };
        drop(keep_alive);
        let joined = match by_itself {
            Some(joined) => joined,
            None => task.await,
        };
        self.exit = joined.unwrap_or_default();
        self.exit.closed_output = self.has_ended;
        if self.exit.failed() && !(self.has_had_input && self.exit.has_stderr()) {
            let _ = timeout(DRAIN, self.read_to_end()).await;
            self.exit.stdout = self.last_lines.make_contiguous().join("\n");
        }
        &self.exit
    }

    async fn read_to_end(&mut self) {
        for _ in 0..MOST_UNREAD_LINES {
            if poll_fn(|cx| self.poll_line(cx)).await.is_none() {
                return;
            }
        }
    }
}
