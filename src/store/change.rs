//! What the server asks the writer to store.

use bytes::Bytes;
use matchline_protocol::{Name, VerbPhrase};
use serde::{Deserialize, Serialize};

use crate::hosting::{BotFlags, Version};
use crate::runner::Record;
use crate::tournament::Event;

/// Something to be stored. All of one change is committed together or not at all.
pub enum Change {
    /// The numbers up to this one may have been given to matches, and no higher one has.
    MatchNumbers(u64),
    Match(Box<Finished>),
    Account(Account),
    /// A class list: its new accounts, and its display names.
    Class {
        accounts: Vec<Account>,
        display_names: Vec<(Name, String)>,
    },
    /// The server has loaded this game.
    Game(&'static str),
    Hosted(HostedChange),
    Registration {
        open: bool,
    },
    /// The season ends at this Unix time, and the next begins.
    Season {
        now_ms: i64,
    },
    /// All that is now held against a player.
    Suspect(Name, Vec<SuspectAct>),
    Tournament(Name, Event),
    /// Stores nothing. Its receipt shows that all earlier changes are stored.
    Barrier,
}

pub enum HostedChange {
    /// A new version, or its verdict. Its archives must be stored first.
    Version { version: Version, log: String },
    /// The version has lost its files.
    Discarded(Version),
    /// The archive with this digest is no longer needed.
    DeleteArchive(String),
    Flags {
        game: String,
        name: Name,
        flags: BotFlags,
    },
    Log {
        name: Name,
        match_id: u64,
        is_in_tournament: bool,
        stderr: Bytes,
    },
    WorkerToken {
        hash: [u8; 32],
        revokes_others: bool,
    },
}

pub struct Finished {
    pub record: Record,
    pub journal: String,
    /// For each seat, whether its player has an account.
    pub registered: Vec<bool>,
    /// What the match means for its tournament, if anything.
    pub event: Option<Event>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub name: Name,
    pub token_hash: Option<[u8; 32]>,
    pub banned: bool,
}

/// What a player last did in a rated match whose referee then failed. Databases hold this as JSON,
/// so fields may be added but never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuspectAct {
    pub game: String,
    pub match_id: u64,
    pub unix_ms: i64,
    pub act: VerbPhrase,
}
