//! Opens the database, and keeps its layout current.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags};
use rusqlite_migration::{M, Migrations};

pub const FILE: &str = "matchline.db";
/// A released step never changes. A new layout is a new step, with a fixture of the old one in the tests.
const STEPS: &[M<'_>] = &[M::up(include_str!("v1.sql"))];
const BUSY: Duration = Duration::from_secs(5);
const RESTORE: &str = "start on a new data folder, with a backup in it as matchline.db if you have one";

/// For the server: creates, checks and migrates.
pub fn open_for_writing(folder: &Path) -> anyhow::Result<Connection> {
    let path = folder.join(FILE);
    let open = || {
        // SQLite would make it readable by all, and gives its other files the same mode.
        matchline_adapter::private_file().append(true).create(true).open(&path)?;
        let mut connection = Connection::open(&path)?;
        connection.busy_timeout(BUSY)?;
        version(&connection)?;
        let soundness: String = connection.pragma_query_value(None, "quick_check", |row| row.get(0))?;
        ensure!(soundness == "ok", "it is damaged; {RESTORE}");
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON",
        )?;
        connection.set_prepared_statement_cache_capacity(32);
        Migrations::from_slice(STEPS).to_latest(&mut connection)?;
        Ok(connection)
    };
    open().map_err(advise).with_context(|| format!("cannot open {}", path.display()))
}

/// For anyone else: changes nothing.
pub fn open_for_reading(folder: &Path) -> anyhow::Result<Connection> {
    let path = folder.join(FILE);
    if let Err(error) = path.metadata() {
        bail!("there are no records in {}: {error}; give the server's folder with --data", folder.display());
    }
    let open = || {
        // Opened for writing where that is allowed, so that it can finish what a crashed server left in the log.
        let connection =
            Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(BUSY)?;
        ensure!(version(&connection)? == STEPS.len(), "it has an older layout; run `matchline serve` on it once");
        Ok(connection)
    };
    open().map_err(advise).with_context(|| format!("cannot open {}", path.display()))
}

fn version(connection: &Connection) -> anyhow::Result<usize> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        version <= STEPS.len(),
        "it was written by a newer Matchline (layout {version}, and this one knows {}); upgrade",
        STEPS.len()
    );
    Ok(version)
}

/// Adds the remedy to those of SQLite's errors that have one.
pub fn advise(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            anyhow::anyhow!("it is damaged ({error}); {RESTORE}")
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            anyhow::anyhow!("the disk is full or failing ({error}); free some space")
        }
        _ => error,
    }
}
