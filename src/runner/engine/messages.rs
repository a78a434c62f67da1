//! What the runner and an engine's keeper say to each other.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::message_codec::MessageCodec;

/// The first argument of a keeper's process.
pub const KEEPER_ARGUMENT: &str = "--engine-keeper";
/// What a line costs besides its bytes, so that blank lines too reach the limits.
pub const LINE_OVERHEAD: usize = 4;
/// A message may hold a whole replay, and JSON spends up to six bytes on one.
const LONGEST_MESSAGE: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub enum ToKeeper {
    /// Always the first message.
    Start(Box<EngineJob>),
    /// Whole lines from a seat.
    Say(usize, String),
    /// The seat's stub is to exit, once the engine has its lines.
    EndStub(usize),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct EngineJob {
    /// A folder that does not exist yet. All of the match's files go into it.
    pub root: PathBuf,
    /// The path of each seat's stub, within `root`.
    pub stubs: Vec<String>,
    pub command: Vec<String>,
    pub result: Option<Vec<String>>,
    pub replay: Option<String>,
    pub limit: Duration,
    pub line_bytes: usize,
}

#[derive(Serialize, Deserialize)]
pub enum FromKeeper {
    /// The engine is about to start.
    Launching,
    /// The engine has started this seat's stub.
    Started(usize),
    Told(usize, Vec<String>),
    /// The engine has killed this seat's stub, or ended its input.
    Stopped(usize),
    /// Always the last message.
    Ended(Box<FinalReport>),
}

#[derive(Default, Serialize, Deserialize)]
pub struct FinalReport {
    pub failure: Option<EngineFailure>,
    pub result_line: String,
    /// What it means if that line is no result.
    pub kind_if_no_result: FailureKind,
    /// For the organiser: how each program ended, with the last of both its streams.
    pub account: String,
    /// The last lines of the engine's stdout.
    pub last_lines: Vec<String>,
    /// Absent unless the game names a replay, and the engine ended well.
    pub replay: Option<Result<ReplayFile, String>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct EngineFailure {
    pub kind: FailureKind,
    /// A sentence that everyone may read.
    pub offence: String,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum FailureKind {
    /// The engine ended with an error.
    Crash,
    /// It was still running at the game's `limit`.
    Overtime,
    /// It ended well, with no result.
    Silence,
    /// Nothing that a seat's leaving would explain.
    #[default]
    Other,
}

#[derive(Serialize, Deserialize)]
pub struct ReplayFile {
    pub extension: String,
    /// As a journal holds it.
    pub encoded: String,
}

impl EngineFailure {
    pub fn other(offence: impl Into<String>) -> Self {
        Self {
            kind: FailureKind::Other,
            offence: offence.into(),
        }
    }
}

impl FinalReport {
    /// The `cause` is for the organiser alone.
    pub fn unstarted(program: &str, cause: &anyhow::Error) -> Self {
        Self {
            failure: Some(EngineFailure::other(format!(
                "{program} could not be started"
            ))),
            account: format!(": {cause:#}"),
            ..Self::default()
        }
    }
}

pub fn codec<Incoming>() -> MessageCodec<Incoming> {
    MessageCodec::new(LONGEST_MESSAGE)
}

/// A path at which the program of a running process can be started, even after an upgrade.
pub fn program_of(process: &str) -> std::io::Result<PathBuf> {
    if cfg!(target_os = "linux") {
        Ok(format!("/proc/{process}/exe").into())
    } else {
        std::env::current_exe()
    }
}
