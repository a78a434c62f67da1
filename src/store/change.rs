//! What the server asks the writer to store.

use bytes::Bytes;
use matchline_protocol::Name;

use super::accounts::{Account, SignIn};
use super::people::Details;
use super::staff_orders::StaffOrder;
use super::suspects::SuspectAct;
use super::tournaments::RestingTournament;
use crate::hosting::{BotFlags, Version, VersionContents};
use crate::runner::Record;
use crate::tournament::Event;

/// Something to be stored. All of one change is committed together or not at all.
pub enum Change {
    /// The numbers up to this one may have been given to matches, and no higher one has.
    MatchNumbers(u64),
    Match(Box<Finished>),
    Account(Account),
    /// All of an account's sessions and links.
    SignIns(Name, Vec<SignIn>),
    /// What a class list has changed.
    Class {
        accounts: Vec<Account>,
        details: Vec<(Name, Details)>,
    },
    /// The player's results go under the neutral account, and all else of it is deleted.
    Erasure {
        name: Name,
        neutral: Account,
    },
    DisplayNames {
        are_published: bool,
    },
    StaffOrder(StaffOrder),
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
    /// It must follow all of the tournament's events.
    TournamentAtRest(Box<RestingTournament>),
    /// Stores nothing. Its receipt shows that all earlier changes are stored.
    Barrier,
}

pub enum HostedChange {
    /// Its archive must be stored first.
    NewVersion(Version, VersionContents),
    /// A version has its verdict. What was built must be stored first.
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
