//! The data folder and its SQLite database. No other module has SQL.

mod accounts;
mod archive_reader;
mod archives;
mod batch;
mod change;
mod commit;
mod erasure;
mod filter;
mod folder;
mod health;
mod hosted;
mod ladder;
mod migrations;
mod people;
mod profile;
mod ratings;
mod reader;
mod receipt;
mod restore;
mod retention;
mod schema;
mod search;
mod sql;
mod staff_orders;
mod suspects;
#[cfg(test)]
mod tests;
mod writer;

pub use accounts::{Account, SignIn};
pub use archives::{PIECE_BYTES, Piece, into_chunks};
pub use change::{Change, Finished, HostedChange};
pub use filter::{BadFilter, Filter, FilterOptions};
pub use folder::Folder;
pub use hosted::{VersionSummary, VersionView};
pub use ladder::{LadderRow, NoSuchSeason};
pub use people::{Details, DisplayNames, EarlierName, Person};
pub use profile::Profile;
pub use reader::{Reader, ReplayNotKept};
pub use receipt::Receipt;
pub use restore::{earlier_databases, restore};
pub use retention::Retention;
pub use schema::Database;
pub use staff_orders::StaffOrder;
pub use suspects::SuspectAct;
pub use writer::Writer;
