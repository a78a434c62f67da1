//! A program from a game's folder, started off the network threads.

use std::task::{Context, Poll, ready};

use futures::FutureExt;
use futures::future::{BoxFuture, MaybeDone, maybe_done};
use matchline_bot_process::{Bot, Launch, Transcript};

use super::referee_permits::RefereePermit;
use crate::games::FolderCommand;

/// Nothing is started until it is polled. Dropping it kills the program.
pub struct FolderProcess {
    state: State,
    /// What it has been sent before it ran.
    queued: String,
    permit: Option<MaybeDone<BoxFuture<'static, RefereePermit>>>,
}

enum State {
    Starting(BoxFuture<'static, anyhow::Result<Bot>>),
    Running(Box<Bot>),
    Failed(String),
}

#[derive(Default)]
pub struct StartOptions {
    /// It starts only when it has this.
    pub permit: Option<BoxFuture<'static, RefereePermit>>,
    pub transcript: Option<Transcript>,
}

pub fn launch_of(
    FolderCommand {
        folder,
        words,
        environment,
    }: FolderCommand,
) -> Launch {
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
            let mut bot =
                tokio::task::spawn_blocking(move || Bot::start(&launch, options.transcript))
                    .await??;
            bot.set_line_limit(line_bytes);
            Ok(bot)
        };
        Self {
            state: State::Starting(start.boxed()),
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
        if let State::Starting(start) = &mut self.state {
            self.state = match ready!(start.poll_unpin(cx)) {
                Ok(bot) => State::Running(Box::new(bot)),
                Err(error) => State::Failed(format!("{error:#}")),
            };
        }
        match &mut self.state {
            State::Starting(_) => Poll::Pending,
            State::Failed(why) => Poll::Ready(Err(why)),
            State::Running(bot) => {
                bot.send(&self.queued);
                self.queued.clear();
                bot.flush(cx);
                Poll::Ready(Ok(bot))
            }
        }
    }

    pub fn running(&mut self) -> Option<&mut Bot> {
        match &mut self.state {
            State::Running(bot) => Some(bot),
            _ => None,
        }
    }
}
