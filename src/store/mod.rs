//! The data folder and its SQLite database. No other module has SQL.

mod folder;
mod profile;
mod ratings;
mod reader;
mod schema;
#[cfg(test)]
mod tests;
mod writer;
mod writes;

use matchline_protocol::Name;

use crate::runner::Record;
use crate::tournament::Event;
pub use folder::Folder;
pub use reader::{Filter, Reader};
pub use writer::{Receipt, Writer};

/// Something to be stored. All of one change is committed together or not at all.
pub enum Change {
    /// A match's number is taken, even if a crash keeps it from ending.
    Begun(u64),
    Match(Box<Finished>),
    Account(Account),
    Registration {
        open: bool,
    },
    Tournament(Name, Event),
    /// Nothing; its receipt shows that all before it is stored.
    Barrier,
}

pub struct Finished {
    pub record: Record,
    pub journal: String,
    /// For each seat, whether its player has an account.
    pub registered: Vec<bool>,
    /// What the match means for its tournament.
    pub event: Option<Event>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub name: Name,
    pub token_hash: Option<[u8; 32]>,
    pub banned: bool,
}

/// How much of the matches that are neither rated nor in a tournament is kept. The oldest go first.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    pub unrated_matches: u64,
    pub unrated_megabytes: u64,
}

impl Default for Retention {
    fn default() -> Self {
        Self { unrated_matches: 1_000_000, unrated_megabytes: 2048 }
    }
}
