//! The data folder and its SQLite database. No other module has SQL.

mod archives;
mod batch;
mod change;
mod commit;
mod display_names;
mod filter;
mod folder;
mod health;
mod hosted;
mod ladder;
mod migrations;
mod profile;
mod ratings;
mod reader;
mod receipt;
mod restore;
mod retention;
mod schema;
mod search;
mod sql;
#[cfg(test)]
mod tests;
mod writer;

pub use archives::{PIECE_BYTES, Piece, into_chunks};
pub use change::{Account, Change, Finished, HostedChange, SuspectAct};
pub use display_names::DisplayNames;
pub use filter::{BadFilter, Filter, FilterOptions};
pub use folder::Folder;
pub use hosted::VersionSummary;
pub use ladder::{LadderRow, NoSuchSeason};
pub use profile::Profile;
pub use reader::{Reader, ReplayNotKept};
pub use receipt::Receipt;
pub use restore::restore;
pub use retention::Retention;
pub use schema::Database;
pub use writer::Writer;
