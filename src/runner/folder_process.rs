//! A program from a game's folder, started off the network threads.

use std::task::{Context, Poll, ready};

use futures::FutureExt;
use futures::future::{BoxFuture, MaybeDone, maybe_done};
use matchline_bot_process::{Bot, Launch, Transcript};

use super::referee_permits::RefereePermit;
use crate::games::FolderCommand;

/// Nothing is started until it is polled. Dropping it kills the program.
pub struct FolderProcess {
    state: ProcessState,
    /// The lines that have not yet been passed to the program.
    queued: String,
    permit: Option<MaybeDone<BoxFuture<'static, RefereePermit>>>,
}

enum ProcessState {
    Starting(BoxFuture<'static, anyhow::Result<Bot>>),
    Running(Box<Bot>),
    Failed(String),
}

#[derive(Default)]
pub struct StartOptions {
    /// If this is present, the program starts only once it yields a permit.
    pub permit: Option<BoxFuture<'static, RefereePermit>>,
    pub transcript: Option<Transcript>,
}

pub fn launch_of(command: FolderCommand) -> Launch {
    let FolderCommand {
        folder,
        words,
        environment,
    } = command;
    Launch::InFolder {
        folder,
        words,
        environment,
    }
}

impl FolderProcess {
    pub fn new(command: FolderCommand, line_bytes: usize, options: StartOptions) -> Self {
        let launch = launch_of(command);
        let start = async move {
            let start = move || Bot::start(&launch, options.transcript);
            let mut bot = tokio::task::spawn_blocking(start).await??;
            bot.set_line_limit(line_bytes);
            Ok(bot)
        };
        Self {
            state: ProcessState::Starting(start.boxed()),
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
        if let ProcessState::Starting(start) = &mut self.state {
            self.state = match ready!(start.poll_unpin(cx)) {
                Ok(bot) => ProcessState::Running(Box::new(bot)),
                Err(error) => ProcessState::Failed(format!("{error:#}")),
            };
        }
        match &mut self.state {
            ProcessState::Starting(_) => Poll::Pending,
            ProcessState::Failed(why) => Poll::Ready(Err(why)),
            ProcessState::Running(bot) => {
                bot.send(&self.queued);
                self.queued.clear();
                bot.flush(cx);
                Poll::Ready(Ok(bot))
            }
        }
    }

    pub fn running(&mut self) -> Option<&mut Bot> {
        match &mut self.state {
            ProcessState::Running(bot) => Some(bot),
            _ => None,
        }
    }
}
