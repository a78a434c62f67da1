//! Puts a backup in the place of a data folder's database.

use std::path::{Path, PathBuf};

use anyhow::Context;
use rusqlite::Connection;

use super::folder::Folder;
use super::schema::{self, Database, FILE};

const KEPT_PREFIX: &str = "before-restore-";

/// The subfolders in which restoring has kept earlier databases.
pub fn earlier_databases(folder: &Path) -> std::io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name.starts_with(KEPT_PREFIX));
    Ok(names)
}

/// Returns the subfolder in which the earlier database is kept, if there was one. Nothing changes
/// unless the backup is sound.
pub fn restore(backup: &Database, folder: &Folder) -> anyhow::Result<Option<PathBuf>> {
    let draft = tempfile::NamedTempFile::new_in(&folder.path)?;
    backup.copy_into(draft.path())?;
    let copy = Connection::open(draft.path())?;
    schema::ensure_sound(&copy)?;
    // Players have seen the numbers of matches that the backup lacks. The earlier database may be
    // damaged, and then they cannot be known.
    if let Ok(last_match) = Database::open(&folder.path).and_then(|earlier| earlier.last_match()) {
        copy.execute(
            "UPDATE server SET last_match = max(last_match, ?)",
            [last_match],
        )?;
    }
    drop(copy);
    draft.as_file().sync_all()?;
    let kept_in = set_aside(&folder.path).context("cannot move the present database aside")?;
    draft.persist(folder.path.join(FILE))?;
    Ok(kept_in)
}

/// A log that stayed behind would be applied to the backup, and ruin it.
fn set_aside(folder: &Path) -> anyhow::Result<Option<PathBuf>> {
    let mut names = Vec::from(["-wal", "-shm", ""].map(|suffix| format!("{FILE}{suffix}")));
    names.retain(|name| folder.join(name).exists());
    if names.is_empty() {
        return Ok(None);
    }
    let prefix = format!("{KEPT_PREFIX}{}-", jiff::Timestamp::now().strftime("%F"));
    let kept_in = tempfile::Builder::new()
        .prefix(&prefix)
        .tempdir_in(folder)?
        .keep();
    for name in names {
        std::fs::rename(folder.join(&name), kept_in.join(&name))?;
    }
    Ok(Some(kept_in))
}
