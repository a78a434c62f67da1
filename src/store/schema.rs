//! Opens the database, and keeps its layout current.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::migrations::{LAYOUT, migrate};
use super::{folder, soundness};

pub const FILE: &str = folder::DATABASE;
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
const BUSY_PAUSE: Duration = Duration::from_millis(50);
/// The log is copied into the main file once it has this many pages, which is 32 MB. Rated matches
/// write each player's pages again and again, and a copy takes only the latest.
const LOG_PAGES: u64 = 8000;
const PAGE_BYTES: u64 = 4096;
const RESTORE_ADVICE: &str =
    "run `matchline restore` with a sound backup, or start on a new data folder";

/// Opens the server's database. It is created if it is missing, and migrated. It is checked for
/// damage first, unless it is as a clean stop left it.
pub fn open_for_writing(folder: &Path) -> anyhow::Result<Connection> {
    let path = folder.join(FILE);
    let is_as_left = soundness::take_clean_stop(folder);
    let open = || {
        // SQLite would make it readable by all, and gives its other files the same mode.
        matchline_bot_process::private_file()
            .append(true)
            .create(true)
            .open(&path)?;
        let mut connection = Connection::open(&path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        if version(&connection)? < LAYOUT || !is_as_left {
            ensure_sound(&connection)?;
        }
        connection.execute_batch(
            "PRAGMA journal_mode = WAL;
             PRAGMA synchronous = FULL;
             PRAGMA fullfsync = ON;
             PRAGMA foreign_keys = ON",
        )?;
        connection.set_prepared_statement_cache_capacity(48);
        migrate(&mut connection)?;
        Ok(connection)
    };
    open()
        .map_err(advise)
        .with_context(|| format!("cannot open {}", path.display()))
}

pub fn ensure_sound(connection: &Connection) -> anyhow::Result<()> {
    let soundness: String = connection.pragma_query_value(None, "quick_check", |row| row.get(0))?;
    ensure!(soundness == "ok", "it is damaged; {RESTORE_ADVICE}");
    Ok(())
}

/// A database as it lies in its folder, in any released layout. Nothing here changes it.
pub struct Database(Connection);

impl Database {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(FILE);
        if let Err(error) = path.metadata() {
            bail!(
                "there are no records in {}: {error}; give the server's folder with --data",
                folder.display()
            );
        }
        let connection = open_unchanged(&path)?;
        ensure!(
            version(&connection)? > 0,
            "{} holds no records; give the server's folder with --data",
            path.display()
        );
        Ok(Self(connection))
    }

    pub fn open_backup(file: &Path) -> anyhow::Result<Self> {
        let advice = "give a file that `matchline backup` wrote";
        ensure!(file.is_file(), "there is no such file; {advice}");
        let backup = Self(open_unchanged(file)?);
        ensure!(
            backup.last_match().is_ok(),
            "it holds no records of Matchline's; {advice}"
        );
        Ok(backup)
    }

    pub(super) fn last_match(&self) -> anyhow::Result<u64> {
        last_match(&self.0)
    }

    /// Writes a consistent copy into an empty file. The copy has the same layout, so the release
    /// that wrote the database can open its backup.
    pub fn copy_into(&self, file: &Path) -> anyhow::Result<()> {
        let file = file.to_str().context("its path is not UTF-8")?;
        self.0
            .execute("VACUUM INTO ?", [file])
            .map_err(|error| advise(error.into()))?;
        Ok(())
    }

    /// A connection to the data in the present layout. A database in an earlier layout is copied to
    /// a temporary file, and the copy is migrated.
    pub(super) fn into_present_layout(self) -> anyhow::Result<Connection> {
        if version(&self.0)? == LAYOUT {
            return Ok(self.0);
        }
        let migrate_copy = || {
            // SQLite keeps a database with no name in a private file, which is deleted when its
            // connection closes.
            let mut copy = Connection::open("")?;
            Backup::new(&self.0, &mut copy)?.run_to_completion(i32::MAX, BUSY_PAUSE, None)?;
            migrate(&mut copy)?;
            Ok(copy)
        };
        migrate_copy().map_err(advise).context(
            "cannot make the temporary copy through which an earlier release's database is read; \
             give it room with SQLITE_TMPDIR, or let `matchline serve` upgrade the database",
        )
    }
}

/// The highest number that a match may have been given. Every layout has it.
pub fn last_match(connection: &Connection) -> anyhow::Result<u64> {
    Ok(connection.query_row("SELECT last_match FROM server", [], |row| row.get(0))?)
}

fn open_unchanged(path: &Path) -> anyhow::Result<Connection> {
    let open = || {
        // The file is opened for writing where that is allowed, so that SQLite can recover what a
        // crashed server left in the log.
        let opened = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE);
        let is_refused = matches!(
            opened.as_ref().err().and_then(sqlite_code),
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)
        );
        if !is_refused {
            return opened;
        }
        // SQLite needs to make files beside the database, unless it is told that the main file is
        // all there is.
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        let has_log = std::fs::metadata(log).is_ok_and(|log| log.len() > 0);
        if has_log {
            return opened.context(
                "part of it is in its -wal file; copy the whole folder to where you may write",
            );
        }
        connect(
            Path::new(&immutable_uri(path)?),
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
        )
    };
    open()
        .map_err(advise)
        .with_context(|| format!("cannot open {}", path.display()))
}

fn connect(path: &Path, flags: OpenFlags) -> anyhow::Result<Connection> {
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    version(&connection)?;
    Ok(connection)
}

fn immutable_uri(path: &Path) -> anyhow::Result<String> {
    let path = path.to_str().context("its path is not UTF-8")?;
    let escaped: String = path.bytes().map(|byte| format!("%{byte:02X}")).collect();
    Ok(format!("file:{escaped}?immutable=1"))
}

/// How many pages the log may gather. On a disk that is nearly full it is fewer, since the log
/// would otherwise take the room that is needed to empty it.
pub fn log_pages_for(connection: &Connection) -> u64 {
    let free_bytes = connection
        .path()
        .and_then(|path| fs4::available_space(path).ok());
    free_bytes.map_or(LOG_PAGES, |bytes| {
        (bytes / PAGE_BYTES / 4).clamp(1, LOG_PAGES)
    })
}

/// A log that has grown to twice as many pages is cut back when it is next emptied.
pub fn set_log_pages(connection: &Connection, pages: u64) -> rusqlite::Result<()> {
    connection.pragma_update(None, "wal_autocheckpoint", pages)?;
    connection.pragma_update(None, "journal_size_limit", 2 * pages * PAGE_BYTES)
}

/// Moves all that the log holds into the main file. Idle readers do not hinder it, and busy ones
/// are waited for.
pub fn checkpoint(connection: &Connection) -> anyhow::Result<()> {
    let (_, logged, moved): (bool, i64, i64) =
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.try_into())?;
    // Both are -1 if the checkpoint could not begin.
    ensure!(
        logged >= 0 && moved == logged,
        "another program is in the middle of using the database"
    );
    Ok(())
}

/// As [`checkpoint`], and fails unless the log's file is then empty.
pub fn empty_log(connection: &Connection) -> anyhow::Result<()> {
    let is_busy: bool =
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    ensure!(
        !is_busy,
        "another program is in the middle of using the database"
    );
    Ok(())
}

fn version(connection: &Connection) -> anyhow::Result<usize> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        version <= LAYOUT,
        "it was written by a newer Matchline (layout {version}, and this one knows {LAYOUT}); \
         upgrade"
    );
    Ok(version)
}

fn sqlite_code(error: &anyhow::Error) -> Option<ErrorCode> {
    error
        .downcast_ref()
        .and_then(rusqlite::Error::sqlite_error_code)
}

/// Whether the error lies in the machine's state rather than in the data, so that trying again may
/// work.
pub fn may_pass(error: &anyhow::Error) -> bool {
    matches!(
        sqlite_code(error),
        Some(
            ErrorCode::DatabaseBusy
                | ErrorCode::DatabaseLocked
                | ErrorCode::FileLockingProtocolFailed
                | ErrorCode::DiskFull
                | ErrorCode::SystemIoFailure
                | ErrorCode::CannotOpen
                | ErrorCode::ReadOnly
                | ErrorCode::PermissionDenied
                | ErrorCode::OutOfMemory
        )
    )
}

/// Adds the remedy to those of SQLite's errors that have one.
pub fn advise(error: anyhow::Error) -> anyhow::Error {
    match sqlite_code(&error) {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            soundness::note_damage();
            anyhow::anyhow!("it is damaged ({error}); {RESTORE_ADVICE}")
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            anyhow::anyhow!("the disk is full or failing ({error}); free some space")
        }
        _ => error,
    }
}
