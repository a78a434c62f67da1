//! The runner's end of an engine's keeper.

use std::path::PathBuf;
use std::process::Stdio;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use anyhow::{Context as _, ensure};
use futures::future::{BoxFuture, MaybeDone, maybe_done};
use futures::{FutureExt, SinkExt, StreamExt};
use matchline_bot_process::Transcript;
use matchline_protocol::{Name, running_time};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio_util::codec::{FramedRead, FramedWrite};

use super::messages::{
    EngineFailure, EngineJob, FinalReport, FromKeeper, KEEPER_ARGUMENT, ToKeeper, codec, program_of,
};
use crate::games::{EngineMatch, Program, ProgramKind, TimeControl};
use crate::message_codec::MessageCodec;
use crate::runner::folder_process::StartOptions;
use crate::runner::referee_permits::RefereePermit;
use crate::secret::fresh_seed;
use crate::uptime::Alarm;

/// How long past the game's limit a keeper may take over the result and the replay.
const KEEPER_OVERTIME: Duration = Duration::from_secs(60);
/// How long the end of a match waits for its keeper to clean up.
const CLEANING_TIME: Duration = Duration::from_secs(2);

/// Dropping it has the keeper kill the engine and remove its files.
pub struct EngineProcess {
    pub players: Vec<Name>,
    pub line_bytes: usize,
    pub goodbye: Option<&'static str>,
    limit: Duration,
    permit: Option<MaybeDone<BoxFuture<'static, RefereePermit>>>,
    state: KeeperState,
    /// The messages that the keeper has yet to be sent.
    queued: Vec<ToKeeper>,
    transcript: Option<Transcript>,
    deadline: Option<Instant>,
    alarm: Alarm,
}

enum KeeperState {
    Starting(BoxFuture<'static, anyhow::Result<Keeper>>),
    Running(Box<Keeper>),
    Ended,
}

struct Keeper {
    input: FramedWrite<ChildStdin, MessageCodec<()>>,
    output: FramedRead<ChildStdout, MessageCodec<FromKeeper>>,
    /// Finishes once nothing of the match is left.
    cleaning: JoinHandle<()>,
}

impl EngineProcess {
    /// `None` if the program is no engine.
    pub fn new(
        program: &Program,
        clock: TimeControl,
        players: &[Name],
        seed: u64,
        options: StartOptions,
    ) -> Option<Self> {
        let ProgramKind::Engine {
            engine,
            ref folder,
            line_bytes,
        } = program.kind
        else {
            return None;
        };
        let root = std::env::temp_dir().join(format!("matchline-{:016x}", fresh_seed()));
        // Some engines name a player after its program.
        let stub = |(seat, name)| format!("{}/{seat}/{name}{}", root.display(), engine.stub_suffix);
        let stubs: Vec<_> = players.iter().enumerate().map(stub).collect();
        let values = EngineMatch {
            folder: &folder.to_string_lossy(),
            origin: &program.provenance.folder,
            seed,
            lag_ms: clock.lag_ms,
            settings: &program.settings,
            players,
            stubs: &stubs,
        };
        let job = EngineJob {
            command: engine.command.fill(&values),
            result: engine.result.as_ref().map(|result| result.fill(&values)),
            replay: engine.replay.clone(),
            limit: engine.limit,
            line_bytes,
            root: root.clone(),
            stubs,
        };
        if let Some(transcript) = &options.transcript {
            transcript.log_note(&shell_words::join(&job.command));
        }
        let start = async { tokio::task::spawn_blocking(|| Keeper::start(root)).await? };
        Some(Self {
            players: players.to_vec(),
            line_bytes,
            goodbye: engine.goodbye.as_deref().map(str::trim),
            limit: engine.limit,
            permit: options.permit.map(maybe_done),
            state: KeeperState::Starting(start.boxed()),
            queued: vec![ToKeeper::Start(job.into())],
            transcript: options.transcript,
            deadline: None,
            alarm: Alarm::new(),
        })
    }

    /// Whether the last poll found it still waiting for a place among the running referees.
    pub fn lacks_permit(&self) -> bool {
        matches!(self.permit, Some(MaybeDone::Future(_)))
    }

    /// Queues whole lines from a seat. The next poll sends them.
    pub fn say(&mut self, seat: usize, lines: String) {
        self.log(seat, "sends", lines.lines());
        self.queued.push(ToKeeper::Say(seat, lines));
    }

    pub fn end_stub(&mut self, seat: usize) {
        self.queued.push(ToKeeper::EndStub(seat));
    }

    /// The last message is always [`FromKeeper::Ended`].
    pub fn poll_message(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<FromKeeper> {
        let ended = |report: FinalReport| Poll::Ready(FromKeeper::Ended(report.into()));
        if let Some(permit) = &mut self.permit {
            ready!(permit.poll_unpin(cx));
        }
        if let KeeperState::Starting(start) = &mut self.state {
            let started = ready!(start.poll_unpin(cx));
            self.state = KeeperState::Ended;
            match started {
                Ok(keeper) => self.state = KeeperState::Running(keeper.into()),
                Err(error) => return ended(FinalReport::unstarted("the engine", &error)),
            }
        }
        let KeeperState::Running(keeper) = &mut self.state else {
            return Poll::Pending;
        };
        // A keeper that takes no more has ended, which its output shows.
        for message in self.queued.drain(..) {
            let _ = keeper.input.start_send_unpin(message);
        }
        let _ = SinkExt::<ToKeeper>::poll_flush_unpin(&mut keeper.input, cx);
        match keeper.output.poll_next_unpin(cx) {
            Poll::Ready(Some(Ok(message))) => {
                self.log_message(&message);
                return Poll::Ready(message);
            }
            Poll::Ready(_) => {}
            Poll::Pending => {
                let deadline = now + self.limit + KEEPER_OVERTIME;
                ready!(
                    self.alarm
                        .poll(cx, *self.deadline.get_or_insert(deadline), now)
                );
            }
        }
        ended(FinalReport {
            failure: Some(EngineFailure::other("the engine was stopped from outside")),
            ..FinalReport::default()
        })
    }

    /// Kills the engine if it still runs, and waits until its files are gone.
    pub async fn stop(&mut self) {
        let state = std::mem::replace(&mut self.state, KeeperState::Ended);
        if let KeeperState::Running(keeper) = state {
            drop((keeper.input, keeper.output));
            let _ = running_time::timeout(CLEANING_TIME, keeper.cleaning).await;
        }
    }

    fn log_message(&self, message: &FromKeeper) {
        match (message, &self.transcript) {
            (FromKeeper::Told(seat, lines), _) => {
                self.log(*seat, "reads", lines.iter().map(String::as_str))
            }
            (FromKeeper::Ended(report), Some(transcript)) => {
                transcript.log_note(report.account.trim_start())
            }
            _ => {}
        }
    }

    fn log<'a>(&self, seat: usize, verb: &str, lines: impl Iterator<Item = &'a str>) {
        if let Some(transcript) = &self.transcript {
            for line in lines {
                transcript.log_note(&format!("seat {seat} {verb}: {line}"));
            }
        }
    }
}

impl Keeper {
    fn start(root: PathBuf) -> anyhow::Result<Self> {
        ensure!(
            cfg!(unix),
            "a game with an [engine] runs only on Linux and macOS; use WSL, or play on a server"
        );
        let mut command = Command::new(program_of("self")?);
        command.arg(KEEPER_ARGUMENT);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        // In a group of its own, it survives a Ctrl-C for this process, and so can clean up.
        #[cfg(unix)]
        command.arg0("matchline").process_group(0);
        let mut child = command.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.context("its keeper has no pipes")?;
        let cleaning = tokio::spawn(async move {
            // A keeper that was killed has left its folder behind.
            if !child.wait().await.is_ok_and(|status| status.success()) {
                let _ = tokio::fs::remove_dir_all(root).await;
            }
        });
        Ok(Self {
            input: FramedWrite::new(input, codec()),
            output: FramedRead::new(output, codec()),
            cleaning,
        })
    }
}
