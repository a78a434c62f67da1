//! A program from a game's folder, started off the network threads.

use std::task::{Context, Poll, ready};

use futures::FutureExt;
use futures::future::{BoxFuture, MaybeDone, maybe_done};
use matchline_bot_process::{Bot, Launch, SEED_VARIABLE, Transcript};

use super::idle_referees::IdleReferees;
use super::referee_permits::RefereePermit;
use crate::games::FolderCommand;

/// Nothing is started until it is polled. Dropping it kills the program.
pub struct FolderProcess {
    command: FolderCommand,
    line_bytes: usize,
    transcript: Option<Transcript>,
    idle: Option<IdleReferees>,
    state: ProcessState,
    /// The lines that have not yet been passed to the program.
    queued: String,
    permit: Option<MaybeDone<BoxFuture<'static, RefereePermit>>>,
}

enum ProcessState {
    Unstarted,
    Starting(BoxFuture<'static, anyhow::Result<Bot>>),
    Running(Box<Bot>),
    Failed(String),
}

#[derive(Default)]
pub struct StartOptions {
    /// If this is present, the program starts only once it yields a permit.
    pub permit: Option<BoxFuture<'static, RefereePermit>>,
    pub transcript: Option<Transcript>,
    /// Where a referee that can be reused is taken from, and goes afterwards.
    pub idle: Option<IdleReferees>,
    /// Whether nobody will see the match, so that a referee need not draw it.
    pub is_unwatched: bool,
}

pub fn launch_of(command: FolderCommand) -> Launch {
    let seed = command.seed.map(|seed| (SEED_VARIABLE, seed.to_string()));
    Launch::InFolder {
        folder: command.folder,
        words: command.words,
        environment: Vec::from_iter(seed),
    }
}

impl FolderProcess {
    pub fn new(command: FolderCommand, line_bytes: usize, options: StartOptions) -> Self {
        Self {
            command,
            line_bytes,
            transcript: options.transcript,
            idle: options.idle,
            state: ProcessState::Unstarted,
            queued: String::new(),
            permit: options.permit.map(maybe_done),
        }
    }

    pub fn lacks_permit(&self) -> bool {
        matches!(self.permit, Some(MaybeDone::Future(_)))
    }

    /// Queues whole lines.
    pub fn send(&mut self, lines: &str) {
        self.queued += lines;
    }

    /// The running program, with what was queued on its way to it, or why it cannot be started.
    pub fn poll_running(&mut self, cx: &mut Context<'_>) -> Poll<Result<&mut Bot, &str>> {
        if let Some(permit) = &mut self.permit {
            ready!(permit.poll_unpin(cx));
        }
        if let ProcessState::Unstarted = self.state {
            match self.idle.as_ref().and_then(|idle| idle.take(&self.command)) {
                Some(process) => self.state = ProcessState::Running(Box::new(process)),
                None => self.start_afresh(),
            }
        }
        if let ProcessState::Starting(start) = &mut self.state {
            self.state = match ready!(start.poll_unpin(cx)) {
                Ok(bot) => ProcessState::Running(Box::new(bot)),
                Err(error) => ProcessState::Failed(format!("{error:#}")),
            };
        }
        match &mut self.state {
            ProcessState::Unstarted | ProcessState::Starting(_) => Poll::Pending,
            ProcessState::Failed(why) => Poll::Ready(Err(why)),
            ProcessState::Running(bot) => {
                bot.send(&self.queued);
                self.queued.clear();
                bot.flush(cx);
                Poll::Ready(Ok(bot))
            }
        }
    }

    /// Starts a new process in place of one that did not go on from its earlier match.
    pub fn replace(&mut self) {
        if let Some(idle) = &self.idle {
            idle.keep_no_more(&self.command);
        }
        self.start_afresh();
    }

    fn start_afresh(&mut self) {
        let launch = launch_of(self.command.clone());
        let (transcript, line_bytes) = (self.transcript.clone(), self.line_bytes);
        let start = async move {
            let start = move || Bot::start(&launch, transcript);
            let mut bot = tokio::task::spawn_blocking(start).await??;
            bot.set_line_limit(line_bytes);
            Ok(bot)
        };
        self.state = ProcessState::Starting(start.boxed());
    }

    pub fn running(&mut self) -> Option<&mut Bot> {
        match &mut self.state {
            ProcessState::Running(bot) => Some(bot),
            _ => None,
        }
    }

    pub fn into_running(self) -> Option<Box<Bot>> {
        match self.state {
            ProcessState::Running(bot) => Some(bot),
            _ => None,
        }
    }

    /// Leaves the process to a later match, or kills it if it has nowhere to wait.
    pub fn release(self) {
        if let (Some(idle), ProcessState::Running(process)) = (self.idle, self.state) {
            idle.keep(self.command, process);
        }
    }
}
