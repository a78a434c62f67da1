//! How fast a client may send commands, and how much it may send to no purpose.

use std::num::NonZeroU32;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use super::command::Command;

/// What a line costs besides its bytes, so that a flood of blank lines is stopped as soon as any
/// other.
const LINE_OVERHEAD: u64 = 64;
/// A burst may hold this many seconds' worth of commands.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(4).unwrap();

/// Each match earns a hangup and one other command, so that the rate never limits honest play.
pub struct CommandRate {
    limiter: DefaultDirectRateLimiter,
    has_free_hangup: bool,
    has_free_command: bool,
}

impl CommandRate {
    pub fn new(per_second: NonZeroU32) -> Self {
        let quota =
            Quota::per_second(per_second).allow_burst(per_second.saturating_mul(BURST_SECONDS));
        Self {
            limiter: RateLimiter::direct(quota),
            has_free_hangup: false,
            has_free_command: false,
        }
    }

    pub fn match_began(&mut self) {
        self.has_free_hangup = true;
    }

    pub fn match_ended(&mut self) {
        self.has_free_command = true;
    }

    /// Counts a line that was meant as a command. `command` is absent if it could not be read.
    pub fn allows(&mut self, command: Option<&Command>) -> bool {
        let is_hangup = command == Some(&Command::Hangup);
        let has_free_one = if is_hangup {
            &mut self.has_free_hangup
        } else {
            &mut self.has_free_command
        };
        std::mem::take(has_free_one) || self.limiter.check().is_ok()
    }
}

/// Measures the input that has been neither a reply nor a command, since the latest reply.
#[derive(Default)]
pub struct FloodMeter {
    lines_read: u64,
    useful_up_to: u64,
}

impl FloodMeter {
    pub fn count_line(&mut self) {
        self.lines_read += 1;
    }

    /// Takes a command's own cost off the count, and nothing that came before it.
    pub fn credit_command(&mut self, line: &str) {
        self.useful_up_to += (line.len() + "\r\n".len()) as u64 + LINE_OVERHEAD;
    }

    /// Resets the count.
    pub fn credit_reply(&mut self, bytes_read: u64) {
        self.useful_up_to = self.cost(bytes_read);
    }

    pub fn ignored_bytes(&self, bytes_read: u64) -> u64 {
        self.cost(bytes_read).saturating_sub(self.useful_up_to)
    }

    fn cost(&self, bytes_read: u64) -> u64 {
        bytes_read + self.lines_read * LINE_OVERHEAD
    }
}
