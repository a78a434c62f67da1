//! Waiting for a server's tournaments and matches to come so far.

use std::fmt::Display;

use crate::{Server, eventually, json};

impl Server {
    /// Waits until a tournament's status has these words, and returns it.
    #[track_caller]
    pub fn await_status(&self, tournament: &str, words: &str) -> String {
        let mut status = String::new();
        eventually(words, || {
            status = self
                .tool(&format!("tournament status {tournament}"))
                .success();
            status.contains(words)
        });
        status
    }

    /// A hosted bot's log is stored some time after its match.
    #[track_caller]
    pub fn await_log(&self, name: &str, id: impl Display) {
        let log = format!("submission log {name} {id}");
        eventually("the log is stored", || self.tool(&log).code == Some(0));
    }

    /// Returns its number.
    #[track_caller]
    pub fn await_live_match(&self) -> u64 {
        let mut id = None;
        eventually("a match is live", || {
            id = json(self, "/api/matches?live=true")["matches"][0]["match"].as_u64();
            id.is_some()
        });
        id.unwrap()
    }
}
