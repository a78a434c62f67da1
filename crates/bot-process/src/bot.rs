//! A running bot, as a pair of line streams.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::mpsc;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use matchline_protocol::running_time::timeout;
use matchline_protocol::{Control, LineReader, LineWriter, MAX_LINE, VerbPhrase};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::directory::{DirectoryBot, FailedRun};
use crate::environment::{Environment, SEED_VARIABLE};
use crate::launch::{Launch, Lifetime, command_in_folder, serve_directory, spawn};
use crate::match_file::{self, MATCH_FILE_VARIABLE, MatchDetails, MatchFileWriter};
use crate::process::{DRAIN_TIME, Exit, TAIL_LINES};
use crate::python::portable_command;
use crate::transcript::Transcript;
use crate::{platform, procfs};

/// A bot that has closed its output gets this long to exit, so that its own exit status can be
/// reported.
const EXIT_TIME: Duration = Duration::from_millis(500);

/// The most lines that are read while waiting for a bot's output to end. It is more than a pipe
/// holds, and bounds the reading if a child that escaped the kill goes on writing.
const MOST_UNREAD_LINES: usize = 1 << 16;

/// Dropping it kills the bot and everything that the bot started.
pub struct Bot {
    input: Box<dyn AsyncWrite + Send + Unpin>,
    output: Box<dyn AsyncRead + Send + Unpin>,
    writer: LineWriter,
    reader: LineReader,
    output_ended: bool,
    has_had_input: bool,
    /// The bot's last lines, which are shown if it fails, since they may hold its error message.
    last_lines: VecDeque<String>,
    process_id: Option<u32>,
    is_directory: bool,
    exit: Exit,
    transcript: Option<Transcript>,
    failed_runs: mpsc::Receiver<FailedRun>,
    supervisor: Option<Supervisor>,
    match_file: Option<MatchFileWriter>,
    /// Kept so that the match file can be written again with the result.
    match_details: Option<MatchDetails>,
    /// Present from its second match on: how long it had waited for a core before this match.
    earlier_wait: Option<Duration>,
}

/// The task that owns the bot's process.
struct Supervisor {
    /// Dropping it tells the task to kill the bot.
    keep_alive: oneshot::Sender<()>,
    task: JoinHandle<Exit>,
}

impl Bot {
    pub fn start(launch: &Launch, transcript: Option<Transcript>) -> anyhow::Result<Self> {
        Self::start_with(launch, transcript, Vec::new())
    }

    /// Starts the bot with a match file, or without one if no temporary file can be made.
    pub fn start_player(launch: &Launch, transcript: Option<Transcript>) -> anyhow::Result<Self> {
        Self::start_seeded_player(launch, transcript, None)
    }

    /// As [`Self::start_player`], with any seed in [`SEED_VARIABLE`].
    pub fn start_seeded_player(
        launch: &Launch,
        transcript: Option<Transcript>,
        seed: Option<u64>,
    ) -> anyhow::Result<Self> {
        let mut environment =
            Vec::from_iter(seed.map(|seed| (SEED_VARIABLE, seed.to_string().into())));
        if !matches!(launch, Launch::Elsewhere(_))
            && let Ok((path, writer)) = match_file::create()
        {
            environment.push((MATCH_FILE_VARIABLE, path.into()));
            let mut bot = Self::start_with(launch, transcript, environment)?;
            bot.match_file = Some(writer);
            return Ok(bot);
        }
        Self::start_with(launch, transcript, environment)
    }

    fn start_with(
        launch: &Launch,
        transcript: Option<Transcript>,
        environment: Environment,
    ) -> anyhow::Result<Self> {
        let (keep_alive, stop) = oneshot::channel();
        let (failure_sender, failed_runs) = mpsc::sync_channel(8);
        let start_process = |mut command: Command, stop, lifetime| {
            command.envs(environment.iter().cloned());
            spawn(command, stop, transcript.clone(), lifetime)
        };
        let started = match launch {
            Launch::Program {
                path,
                arguments,
                unset,
            } => {
                let mut command = Command::from(portable_command(path));
                command.args(arguments);
                for name in *unset {
                    command.env_remove(name);
                }
                start_process(command, stop, Lifetime::MayOutliveParent)?
            }
            Launch::Shell(line) => {
                start_process(platform::shell(line), stop, Lifetime::MayOutliveParent)?
            }
            Launch::InFolder {
                folder,
                words,
                environment,
            } => {
                let mut command = Command::from(command_in_folder(folder, words)?);
                command.envs(environment.iter().cloned());
                start_process(command, stop, Lifetime::EndsWithParent)?
            }
            Launch::Directory { path, run_timeout } => {
                let log = transcript.clone();
                let bot = DirectoryBot::open(path, *run_timeout, log, failure_sender, environment)?;
                serve_directory(bot, stop)
            }
            Launch::Elsewhere(starter) => starter.start(stop),
        };
        Ok(Self {
            input: started.input,
            output: started.output,
            writer: LineWriter::default(),
            reader: LineReader::new(MAX_LINE),
            output_ended: false,
            has_had_input: false,
            last_lines: VecDeque::new(),
            process_id: started.process_id,
            is_directory: launch.is_directory(),
            exit: Exit::default(),
            transcript,
            failed_runs,
            supervisor: Some(Supervisor {
                keep_alive,
                task: started.task,
            }),
            match_file: started.match_file,
            match_details: None,
            earlier_wait: None,
        })
    }

    /// Readies the bot for another match. `None` if it has ended, or has printed anything since its
    /// last reply, which that match would take for its own.
    pub fn reuse(mut self) -> Option<Self> {
        let line = self.poll_line(&mut Context::from_waker(Waker::noop()));
        if line.is_ready() || self.reader.take_rest().is_some() {
            return None;
        }
        self.earlier_wait = Some(self.time_without_a_core_in_its_life());
        Some(self)
    }

    pub fn is_reused(&self) -> bool {
        self.earlier_wait.is_some()
    }

    /// Writes the match file. Call this before the match's first line is sent.
    pub fn announce(&mut self, details: MatchDetails) {
        if let Some(write) = &self.match_file {
            write(details.file_text(None));
        }
        self.match_details = Some(details);
    }

    /// Adds the result to the match file, ends the bot's input, and waits up to `time` for its
    /// output to end.
    pub async fn linger(&mut self, end: &Control, time: Duration) {
        if let Some(write) = &self.match_file
            && let Some(details) = &self.match_details
        {
            write(details.file_text(Some(end)));
        }
        let exiting = async {
            self.close_input().await;
            self.read_to_end().await;
        };
        let _ = timeout(time, exiting).await;
    }

    /// `None` unless it is a process on this machine.
    pub fn process_id(&self) -> Option<u32> {
        self.process_id
    }

    pub fn set_line_limit(&mut self, bytes: usize) {
        self.reader.set_limit(bytes);
    }

    /// The next run of a directory bot that gave no answer. Each is available just before the blank
    /// line that stands in for that answer.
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
            transcript.log_input(lines);
        }
    }

    /// Writes as much as the bot's input accepts, and arranges a wake-up for the rest. Errors are
    /// ignored, because a bot need not read at all.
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
        self.output_ended = line.is_none();
        if let Some(line) = &line {
            if let Some(transcript) = &self.transcript {
                transcript.log_output(line);
            }
            self.keep_in_last_lines(line);
        }
        Poll::Ready(line)
    }

    fn keep_in_last_lines(&mut self, line: &str) {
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

    /// The likely reason why the bot's first reply has not come.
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

    /// For how long in this match the running bot has been ready to run while other work had the
    /// cores. Only Linux says.
    pub fn time_without_a_core(&self) -> Duration {
        let earlier = self.earlier_wait.unwrap_or_default();
        self.time_without_a_core_in_its_life()
            .saturating_sub(earlier)
    }

    fn time_without_a_core_in_its_life(&self) -> Duration {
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
        let may_be_exiting = self.output_ended;
        self.finish(may_be_exiting).await
    }

    /// As [`Self::stop`], for a bot whose last line may be the start of the error with which it is
    /// about to exit.
    pub async fn stop_after_bad_reply(&mut self) -> &Exit {
        self.finish(!self.is_directory).await
    }

    async fn finish(&mut self, may_be_exiting: bool) -> &Exit {
        let Some(mut supervisor) = self.supervisor.take() else {
            return &self.exit;
        };
        let own_exit = if may_be_exiting {
            timeout(EXIT_TIME, &mut supervisor.task).await.ok()
        } else {
            None
        };
        drop(supervisor.keep_alive);
        let joined = match own_exit {
            Some(joined) => joined,
            None => supervisor.task.await,
        };
        self.exit = joined.unwrap_or_default();
        self.exit.closed_output = self.output_ended;
        // After any input, stdout holds moves, so it is shown only if stderr has nothing.
        let stderr_is_enough = self.has_had_input && self.exit.has_stderr();
        if self.exit.failed() && !stderr_is_enough {
            let _ = timeout(DRAIN_TIME, self.read_to_end()).await;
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
