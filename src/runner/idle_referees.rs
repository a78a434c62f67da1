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
pub struct IdleReferees(Arc<Mutex<VecDeque<IdleReferee>>>);

struct IdleReferee {
    command: FolderCommand,
    process: Box<Bot>,
    since: Instant,
}

impl IdleReferees {
    pub(super) fn keep(&self, command: FolderCommand, process: Box<Bot>) {
        let mut referees = self.0.lock();
        referees.push_front(IdleReferee {
            command,
            process,
            since: Instant::now(),
        });
        referees.truncate(MOST_IDLE);
    }

    /// Takes the one that was used last, so that those which are not needed run out their time.
    pub(super) fn take(&self, command: &FolderCommand) -> Option<Bot> {
        let referee = {
            let mut referees = self.0.lock();
            let index = referees.iter().position(|it| it.command == *command)?;
            referees.remove(index)?
        };
        referee.process.reuse()
    }

    /// Kills each referee that no match has needed for a while. It never returns.
    pub async fn end_unneeded(self) {
        loop {
            tokio::time::sleep(LONGEST_IDLE / 10).await;
            (self.0.lock()).retain(|referee| referee.since.elapsed() < LONGEST_IDLE);
        }
    }
}
