//! What the author of a hosted bot does, with the adapter.

use std::fs;
use std::path::PathBuf;

use crate::{BOT, Finished, Running, Server, assert_fits, objects};
use serde_json::Value;
use tempfile::TempDir;

pub struct BotFolder(TempDir);

impl BotFolder {
    /// No file is executable.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    /// Plays Pentago with `sh bot.sh`.
    pub fn shell() -> Self {
        Self::new(&[("bot.sh", BOT)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// `arguments` are the game, the name and the commands.
    pub fn begin_submitting(&self, server: &Server, arguments: &str) -> Running {
        server.adapter(&format!("--submit {} {arguments}", self.0.path().display()))
    }

    pub fn submit(&self, server: &Server, arguments: &str) -> Finished {
        self.begin_submitting(server, arguments).finish()
    }

    /// Returns what the author is told about a version that must fail.
    #[track_caller]
    pub fn submit_failing(&self, server: &Server, arguments: &str) -> String {
        let verdict = self.submit(server, arguments);
        assert!(verdict.stdout.ends_with(" status=failed\n"), "{verdict:?}");
        verdict.failure(1)
    }
}

pub fn latest_match(server: &Server) -> Value {
    let matches = objects(&server.tool("matches --json").success());
    matches
        .into_iter()
        .max_by_key(|played| played["match"].as_u64())
        .unwrap()
}

/// Plays Pentago against a hosted bot, and returns the match.
pub fn challenge(server: &Server, name: &str) -> Value {
    server
        .adapter(&format!("pentago --vs {name} -- mock-bot"))
        .finish()
        .success();
    latest_match(server)
}

/// A hosted bot's log of a match. This waits for it, since it is stored only once the bot's sandbox
/// is gone.
pub fn log_of(server: &Server, name: &str, played: &Value) -> String {
    let id = &played["match"];
    server.await_log(name, id);
    server
        .adapter(&format!("pentago --name {name} --log {id}"))
        .finish()
        .success()
}

pub fn versions(server: &Server) -> Vec<Value> {
    serde_json::from_str(&server.tool("submission list --json").success()).unwrap()
}

#[track_caller]
pub fn assert_no_fault(played: &Value) {
    let is_clean = played["faults"]
        .as_array()
        .unwrap()
        .iter()
        .all(Value::is_null);
    assert!(is_clean && played["reason"] != "worker-error", "{played}");
}

/// Hands in a Pentago bot as ann, and plays a match against it.
#[track_caller]
pub fn assert_plays(server: &Server, files: &[(&str, &str)], commands: &str) {
    let verdict = BotFolder::new(files).submit(server, &format!("pentago --name ann {commands}"));
    assert_fits(&verdict.success(), "version=* sha256=* status=ready\n");
    assert_no_fault(&challenge(server, "ann"));
}
