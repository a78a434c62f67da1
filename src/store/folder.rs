//! The data folder, which holds secrets and belongs to one server at a time.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use matchline_bot_process::{create_private_dir, private_file};

pub const DATABASE: &str = "matchline.db";
const LOCK: &str = "lock";
/// A server that was just killed, or a command that is looking for one, may hold the lock for a
/// moment.
const LOCK_TRIES: u32 = 10;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

/// Holds the folder until it is dropped or its process dies.
pub struct Folder {
    pub path: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn claim(path: &Path) -> anyhow::Result<Self> {
        let shown = path.display();
        let open_lock = || {
            create_private_dir(path)?;
            private_file()
                .write(true)
                .create(true)
                .open(path.join(LOCK))
        };
        let lock = open_lock().with_context(|| {
            format!("cannot use {shown} as the data folder; choose another with --data")
        })?;
        for _ in 0..LOCK_TRIES {
            match lock.try_lock() {
                Ok(()) => {
                    return Ok(Self {
                        path: path.into(),
                        _lock: lock,
                    });
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
                Err(TryLockError::Error(error)) => {
                    bail!("cannot lock {shown}: {error}; put the data folder on a local disk")
                }
            }
        }
        bail!("another server is using {shown}; stop it, or choose another folder with --data")
    }

    /// Whether a server holds the folder at `path`.
    pub fn is_claimed(path: &Path) -> std::io::Result<bool> {
        let lock = File::open(path.join(LOCK))?;
        Ok(matches!(
            lock.try_lock_shared(),
            Err(TryLockError::WouldBlock)
        ))
    }

    /// Replaces a file, whole or not at all, with one that only its owner can read.
    pub fn write_secret(&self, name: &str, contents: &[u8]) -> anyhow::Result<()> {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
            file.write_all(contents)?;
            file.as_file().sync_all()?;
            file.persist(self.path.join(name))?;
            anyhow::Ok(())
        };
        write().with_context(|| {
            format!(
                "cannot write {name} in {}; is the disk full?",
                self.path.display()
            )
        })
    }
}
