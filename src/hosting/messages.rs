//! What the server and one slot of a worker say to each other, once the worker has logged in.
//!
//! A *run* is one sandbox, which the server numbers. A slot has one at a time, except in a bot's
//! trial.

use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use matchline_protocol::VerbPhrase;
use serde::{Deserialize, Serialize};

use super::caps::{Cap, Caps};
use super::toolchains::Toolchain;
use crate::message_codec::MessageCodec;

/// Raise this with any change to these messages, except the addition of a last variant.
pub const WORKER_PROTOCOL: u32 = 3;
/// How much of a run's output the server may have left to read. Past that, the bot blocks as it
/// would on a pipe.
pub const WINDOW_BYTES: usize = 256 << 10;
/// A sandbox ends a failed build's or trial's stderr with this and a remedy, if it knows one.
pub const REMEDY_MARK: &str = "\u{1e}";
/// One message may hold all the lines of a referee's step.
const LONGEST_MESSAGE: usize = 16 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    Start {
        run: u64,
        digest: String,
        task: Task,
        settings: SandboxSettings,
    },
    /// The piece that the run has asked for. It is empty if the server cannot read it.
    Piece {
        run: u64,
        /// The length of the whole archive.
        archive_bytes: u64,
        chunks: Vec<Bytes>,
    },
    Input {
        run: u64,
        bytes: Bytes,
    },
    CloseInput {
        run: u64,
    },
    /// The server has read this many more bytes of the run's output.
    Taken {
        run: u64,
        bytes: usize,
    },
    Stop {
        run: u64,
    },
    /// The text of the bot's match file. It comes before the bot's first input.
    MatchFile {
        run: u64,
        text: String,
    },
    /// Asks which toolchains a bot would find, if it could also read these paths.
    Survey {
        expose: Vec<PathBuf>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromWorker {
    /// Shows that the worker is not frozen.
    Beat,
    /// The slot takes no more work. The server closes the connection once it has none.
    Leaving,
    /// Asks for a piece of the run's archive, counted from 0.
    Fetch {
        run: u64,
        piece: u32,
    },
    /// The sandbox is ready, and the bot is starting.
    Up {
        run: u64,
    },
    Output {
        run: u64,
        bytes: Bytes,
    },
    /// How long in all the bot has waited while its core ran other programs. It comes before any
    /// output that was delayed by that.
    Crowded {
        run: u64,
        total: Duration,
    },
    /// The run's last message.
    Ended {
        run: u64,
        report: RunReport,
    },
    /// The answer to a survey.
    Toolchains(Vec<Toolchain>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Task {
    /// The run's output is the archive of the built folder.
    Build,
    /// As `Play`, but a directory bot ends at its first failed run.
    Trial,
    Play,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SandboxSettings {
    pub caps: Caps,
    /// More paths that the bot may read.
    pub expose: Vec<PathBuf>,
    /// The server's data folder, which stays out of sight even where it lies within what is
    /// exposed.
    pub hide: Option<PathBuf>,
    /// What the bot gets in `MATCHLINE_SEED`. It is 0 in builds and trials.
    pub bot_seed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunReport {
    pub end: RunEnd,
    /// The last part of what the bot wrote to stderr.
    pub stderr: Bytes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunEnd {
    /// The exit status as a shell would give it: above 128 for a signal.
    Exited(i32),
    Stopped,
    /// The bot went over this cap.
    Passed(Cap),
    /// The worker or its sandbox failed, for this reason. That is never the bot's fault.
    Failed(String),
}

impl RunReport {
    pub fn failure(why: impl ToString) -> Self {
        Self {
            end: RunEnd::Failed(why.to_string()),
            stderr: Bytes::new(),
        }
    }

    /// Takes the sandbox's own remedy off the end of stderr.
    pub fn take_remedy(&mut self) -> Option<String> {
        let stderr = String::from_utf8_lossy(&self.stderr).into_owned();
        let (rest, remedy) = stderr.trim_end().rsplit_once(REMEDY_MARK)?;
        if remedy.contains('\n') {
            return None;
        }
        self.stderr = rest.to_owned().into();
        Some(remedy.into())
    }
}

impl RunEnd {
    /// Returns `None` if the server itself stopped the run.
    pub fn describe(&self, caps: &Caps) -> Option<VerbPhrase> {
        let description = match self {
            Self::Exited(code @ 129..) => {
                let signal = code - 128;
                format!("ended with exit status {code}, as after signal {signal}")
            }
            Self::Exited(code) => format!("ended with exit status {code}"),
            Self::Failed(why) => format!("lost its worker: {why}"),
            Self::Passed(cap) => return Some(caps.describe(*cap)),
            Self::Stopped => return None,
        };
        Some(description.into())
    }
}

pub fn codec<Incoming>() -> MessageCodec<Incoming> {
    MessageCodec::new(LONGEST_MESSAGE)
}
