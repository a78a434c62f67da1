//! The pauses between tries to start a new session with a server that cannot be used.

use std::time::Duration;

use matchline_protocol::running_time;
use tokio::task::JoinHandle;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// How long an adapter with a set number of matches tries to get its server back. One with no such
/// limit never gives up.
pub const RETRY_TIME: Duration = Duration::from_secs(20);

pub struct Backoff {
    /// Finishes after [`RETRY_TIME`], not counting any time in which the adapter is frozen.
    deadline: JoinHandle<()>,
    last_pause: Duration,
}

impl Backoff {
    pub fn begin() -> Self {
        Self {
            deadline: tokio::spawn(running_time::sleep(RETRY_TIME)),
            last_pause: Duration::ZERO,
        }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_finished()
    }

    /// Waits twice as long as the last time, up to [`LONGEST_PAUSE`].
    pub async fn pause(&mut self) {
        self.last_pause = (2 * self.last_pause).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        tokio::time::sleep(self.last_pause).await;
    }
}
