//! What a check finds wrong with a bot or a game.

use std::fmt;
use std::time::Duration;

use matchline_protocol::quote;

use super::advice;

#[derive(Debug)]
pub struct Finding {
    pub fault: String,
    pub fix: String,
}

/// Why a check stops early.
pub enum CheckError {
    /// The bot or the game under test is at fault, and the report says how.
    Found(Finding),
    /// The check itself could not be carried out.
    Failed(anyhow::Error),
}

impl Finding {
    pub fn new(fault: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            fault: fault.into(),
            fix: fix.into(),
        }
    }

    /// The bot printed `line` when no reply was due.
    pub fn unasked(line: &str) -> Self {
        let fault = format!("the bot printed {} when no reply was due", quote(line));
        let usual_fix = if line.is_empty() {
            advice::ONE_EMPTY_LINE
        } else {
            advice::ONE_LINE_EACH
        };
        let fix = advice::for_garbled_line(line).unwrap_or(usual_fix);
        Self::new(fault, fix)
    }

    pub fn no_reply_within(longest: Duration) -> Self {
        let longest = humantime::format_duration(longest);
        Self::new(
            format!("no reply came within {longest}, which is the most that a trial waits"),
            "answer each prompt sooner, and flush each reply",
        )
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FAULT: {}\nFIX: {}", self.fault, self.fix)
    }
}

impl From<Finding> for CheckError {
    fn from(finding: Finding) -> Self {
        Self::Found(finding)
    }
}

impl From<anyhow::Error> for CheckError {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

impl From<std::io::Error> for CheckError {
    fn from(error: std::io::Error) -> Self {
        Self::Failed(error.into())
    }
}
