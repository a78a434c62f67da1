//! A server's own copies of its games' folders, each under its digest. Matches are played in these,
//! so that editing a folder changes neither a running server nor a tournament that has begun.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use parking_lot::Mutex;

use super::folder::{digest, load_copy};
use crate::games::Game;

pub struct GameCopies {
    /// The server's data folder.
    data: PathBuf,
    /// By digest.
    loaded: Mutex<HashMap<String, &'static Game>>,
}

impl GameCopies {
    pub fn new(data: &Path) -> anyhow::Result<Self> {
        Ok(Self {
            data: data.canonicalize()?,
            loaded: Mutex::default(),
        })
    }

    /// Copies a game's folder, unless it has been copied as it is now, and loads the copy.
    pub fn copy(&self, origin: &Path) -> anyhow::Result<&'static Game> {
        ensure!(
            origin != self.data,
            "it is the data folder too; give the server another with --data"
        );
        let data_inside = self.data.starts_with(origin).then_some(self.data.as_path());
        let origins_digest = digest(origin, data_inside)?;
        let copy = self.root().join(&origins_digest);
        if copy.exists() {
            self.lay_out(origin, &copy)?;
        } else {
            tracing::info!("copying {} into the data folder", origin.display());
            fs::create_dir_all(self.root())?;
            let unfinished = tempfile::tempdir_in(self.root())?;
            self.lay_out(origin, unfinished.path())?;
            ensure!(
                digest(unfinished.path(), None)? == origins_digest,
                "its files changed meanwhile; start the server again"
            );
            fs::rename(unfinished.keep(), &copy)?;
        }
        self.load(&origins_digest, origin)
    }

    /// Loads the copy that has this digest.
    pub fn load(&self, digest: &str, origin: &Path) -> anyhow::Result<&'static Game> {
        let mut loaded = self.loaded.lock();
        if let Some(game) = loaded.get(digest) {
            return Ok(game);
        }
        let game = load_copy(&self.root().join(digest), origin, digest)?;
        loaded.insert(digest.into(), game);
        Ok(game)
    }

    /// Deletes the copies that are neither loaded nor `wanted`.
    pub fn delete_unused(&self, wanted: &HashSet<String>) {
        let loaded = self.loaded.lock();
        for entry in self.root().read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !loaded.contains_key(&name) && !wanted.contains(&name) {
                // A copy that stays behind only takes room.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }

    fn root(&self) -> PathBuf {
        self.data.join("games")
    }

    /// Gives `copy` whatever it lacks of `origin`. Hidden files and links are no part of a digest,
    /// but may be what a referee runs on, such as `.venv`. They become links.
    fn lay_out(&self, origin: &Path, copy: &Path) -> anyhow::Result<()> {
        let mut walk = walkdir::WalkDir::new(origin).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry?;
            let (source, kind) = (entry.path(), entry.file_type());
            let target = copy.join(source.strip_prefix(origin)?);
            let is_left_out = source == self.data || entry.file_name() == "__pycache__";
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if kind.is_dir() && (is_left_out || is_hidden) {
                walk.skip_current_dir();
            }
            let laid_out = if is_left_out {
                Ok(())
            } else if is_hidden || kind.is_symlink() {
                link(source, origin, &target)
            } else if kind.is_dir() {
                fs::create_dir_all(&target)
            } else if !kind.is_file() {
                Ok(())
            } else if target.exists() {
                fs::set_permissions(&target, entry.metadata()?.permissions())
            } else {
                fs::copy(source, &target).and_then(|_| sync(&target))
            };
            laid_out.with_context(|| format!("cannot copy {}", source.display()))?;
        }
        Ok(())
    }
}

/// Windows syncs only a file that is open for writing, and a copy may be read-only.
fn sync(file: &Path) -> std::io::Result<()> {
    if cfg!(unix) {
        File::open(file)?.sync_all()
    } else {
        Ok(())
    }
}

/// A relative link that stays within the folder leads into the copy. All else leads to `source`.
#[cfg(unix)]
fn link(source: &Path, origin: &Path, target: &Path) -> std::io::Result<()> {
    let stays_within = source
        .canonicalize()
        .is_ok_and(|real| real.starts_with(origin));
    let relative = source
        .read_link()
        .ok()
        .filter(|to| to.is_relative() && stays_within);
    let destination = relative.unwrap_or_else(|| source.into());
    if target
        .read_link()
        .is_ok_and(|present| present != destination)
    {
        fs::remove_file(target)?;
    }
    match std::os::unix::fs::symlink(destination, target) {
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Ok(()),
        linked => linked,
    }
}

/// On Windows, making a link takes a privilege that most users lack.
#[cfg(not(unix))]
fn link(_source: &Path, _origin: &Path, _target: &Path) -> std::io::Result<()> {
    Ok(())
}
