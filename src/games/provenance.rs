//! What the rest of the server needs to know about a referee that is a program.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::program::Engine;

/// What a match keeps of its game's folder. With this and the journal, it is replayed without the
/// folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// Where the folder was.
    pub folder: String,
    /// The SHA-256 of its files when it was loaded.
    pub digest: String,
    pub faults: FaultRule,
}

/// What happens when a seat has a fault.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FaultRule {
    /// A fault ends the match.
    End,
    /// The referee is told, and the match goes on.
    Referee,
    /// The game has an engine, which deals with it as with a bot that has exited.
    Engine,
}

/// Which of a game's programs can play one match after another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reuse {
    Nothing,
    RefereeAndHouseBots,
    RefereeAndAllBots,
}

/// A program with its arguments, to be run in a folder.
#[derive(Clone, Debug, PartialEq)]
pub struct FolderCommand {
    pub folder: PathBuf,
    pub words: Vec<String>,
    /// Present for a house bot.
    pub seed: Option<u64>,
}

/// A referee's program, as it is to be started for one set of rules.
pub struct Program {
    pub kind: ProgramKind,
    /// All of the game's own settings, as the program is told them.
    pub settings: serde_json::Value,
    pub provenance: Provenance,
}

pub enum ProgramKind {
    Referee {
        command: FolderCommand,
        /// How long it may be silent while it owes a step.
        patience: Duration,
        reuse: Reuse,
    },
    Engine {
        engine: &'static Engine,
        folder: PathBuf,
        line_bytes: usize,
    },
}
