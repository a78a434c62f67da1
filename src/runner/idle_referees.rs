//! Referees that have seen a match to a clean end, and wait for another opening.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_bot_process::Bot;
use parking_lot::Mutex;

use crate::games::FolderCommand;

/// They hold no permit, so they need a bound of their own.
const MOST_IDLE: usize = 16;
const LONGEST_IDLE: Duration = Duration::from_secs(60);

/// Clones share the referees. Dropping the last one kills them.
#[derive(Clone, Default)]
pub struct IdleReferees {
    referees: Arc<Mutex<VecDeque<IdleReferee>>>,
    /// The commands of those that have failed to go on. Trying again could cost their `patience`.
    unfit: Arc<Mutex<Vec<FolderCommand>>>,
}

struct IdleReferee {
    command: FolderCommand,
    process: Box<Bot>,
    since: Instant,
}

impl IdleReferees {
    pub(super) fn keep(&self, command: FolderCommand, process: Box<Bot>) {
        if self.unfit.lock().contains(&command) {
            return;
        }
        let mut referees = self.referees.lock();
        referees.push_front(IdleReferee {
            command,
            process,
            since: Instant::now(),
        });
        referees.truncate(MOST_IDLE);
    }

    pub(super) fn keep_no_more(&self, command: &FolderCommand) {
        self.unfit.lock().push(command.clone());
        self.referees.lock().retain(|it| it.command != *command);
    }

    /// Takes the one that was used last, so that those which are not needed run out their time.
    pub(super) fn take(&self, command: &FolderCommand) -> Option<Bot> {
        let referee = {
            let mut referees = self.referees.lock();
            let index = referees.iter().position(|it| it.command == *command)?;
            referees.remove(index)?
        };
        referee.process.reuse()
    }

    /// Kills each referee that no match has needed for a while. It never returns.
    pub async fn end_unneeded(self) {
        loop {
            tokio::time::sleep(LONGEST_IDLE / 10).await;
            (self.referees.lock()).retain(|referee| referee.since.elapsed() < LONGEST_IDLE);
        }
    }
}
