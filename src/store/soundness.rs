//! Decides whether a start must search the database for damage, which takes time by its size. It
//! need not if the file is the very one that a server closed in good order.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::folder::DATABASE;

/// Holds the database's [`fingerprint`] from a clean stop until the next start.
const NOTE: &str = "clean-stop";

static HAS_MET_DAMAGE: AtomicBool = AtomicBool::new(false);

pub(super) fn note_damage() {
    HAS_MET_DAMAGE.store(true, Ordering::Relaxed);
}

/// Whether any read or write of this process has found the database damaged.
pub fn has_met_damage() -> bool {
    HAS_MET_DAMAGE.load(Ordering::Relaxed)
}

/// Call it once the writer has closed with no trouble, unless [`has_met_damage`].
pub fn note_clean_stop(folder: &Path) {
    // Without the note, the next start only takes longer.
    let _ = fingerprint(folder).and_then(|text| fs::write(folder.join(NOTE), text));
}

/// Whether nothing has written to the database since a clean stop. The note serves once.
pub fn take_clean_stop(folder: &Path) -> bool {
    let note = folder.join(NOTE);
    let noted = fs::read_to_string(&note);
    let has_log =
        fs::metadata(folder.join(format!("{DATABASE}-wal"))).is_ok_and(|log| log.len() > 0);
    let is_unchanged = matches!((noted, fingerprint(folder)), (Ok(then), Ok(now)) if then == now);
    fs::remove_file(note).is_ok() && is_unchanged && !has_log
}

fn fingerprint(folder: &Path) -> io::Result<String> {
    let file = fs::metadata(folder.join(DATABASE))?;
    // A copy can keep the time of the last write, but not that of the file's creation.
    let created = file.created().ok();
    Ok(format!(
        "{} {:?} {created:?}\n",
        file.len(),
        file.modified()?
    ))
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::store::schema::open_for_writing;

    #[test]
    fn only_the_start_after_a_clean_stop_trusts_the_file_and_only_if_it_is_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, path) = (folder.path(), folder.path().join(DATABASE));
        open_for_writing(folder).unwrap();
        let file = fs::File::options().write(true).open(&path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert!(!take_clean_stop(folder));
        note_clean_stop(folder);
        assert!(take_clean_stop(folder));
        assert!(!take_clean_stop(folder));

        note_clean_stop(folder);
        let mut bytes = fs::read(&path).unwrap();
        bytes[4096..8192].fill(b'x');
        fs::write(&path, bytes).unwrap();
        for _ in 0..2 {
            let refusal = format!("{:#}", open_for_writing(folder).unwrap_err());
            assert!(refusal.contains("it is damaged"), "{refusal}");
        }
    }
}
