//! The folder that holds all of one match's files: its stubs, and what its engine writes.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use globset::GlobBuilder;
use rustix::fs::Access;
use walkdir::WalkDir;

use super::messages::{EngineFailure, EngineJob, ReplayFile};
use super::stub;
use crate::runner::replay_file;

const MOST_BYTES: u64 = 256 << 20;
const MOST_FILES: usize = 10_000;
const MEASURING_INTERVAL: Duration = Duration::from_millis(250);
const LONGEST_REPLAY: u64 = 32 << 20;
const LONGEST_EXTENSION: usize = 16;

/// Dropping it removes the folder.
pub struct Scratch {
    root: PathBuf,
}

impl Scratch {
    pub fn create(job: &EngineJob) -> anyhow::Result<Self> {
        let shown = job.root.display();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "/_-.".contains(c);
        ensure!(
            job.root.is_absolute() && job.root.to_string_lossy().chars().all(is_plain),
            "its bots would be in {shown}, which a shell would misread; set TMPDIR to a plain path"
        );
        let made = DirBuilder::new().mode(0o700).create(&job.root);
        made.with_context(|| format!("cannot make {shown}; set TMPDIR to another folder"))?;
        let scratch = Self {
            root: job.root.clone(),
        };
        fs::create_dir(scratch.working_folder())?;
        fs::create_dir(scratch.temporary_folder())?;
        for (seat, path) in job.stubs.iter().enumerate() {
            stub::write(Path::new(path), &scratch.socket(), seat)?;
            rustix::fs::access(path, Access::EXEC_OK).with_context(|| {
                format!("programs may not run in {shown}; set TMPDIR to a folder without noexec")
            })?;
        }
        Ok(scratch)
    }

    pub fn working_folder(&self) -> PathBuf {
        self.root.join("work")
    }

    pub fn temporary_folder(&self) -> PathBuf {
        self.root.join("tmp")
    }

    pub fn socket(&self) -> PathBuf {
        self.root.join("socket")
    }

    /// Ready once the folder is past its limits.
    pub async fn overflow(&self) -> EngineFailure {
        loop {
            tokio::time::sleep(MEASURING_INTERVAL).await;
            let root = self.root.clone();
            if let Ok(true) = tokio::task::spawn_blocking(move || is_too_full(&root)).await {
                let offence = "the engine wrote more than 256 MiB or 10,000 files to its folder";
                return EngineFailure::other(offence);
            }
        }
    }

    /// The file that fits the pattern, or the first by name of several.
    pub fn replay(&self, pattern: &str) -> Result<ReplayFile, String> {
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        let glob = glob.map_err(|error| error.to_string())?.compile_matcher();
        let folder = self.working_folder();
        let fits = |path: &Path| path.strip_prefix(&folder).is_ok_and(|it| glob.is_match(it));
        let mut entries = WalkDir::new(&folder)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let file = entries.find(|entry| entry.file_type().is_file() && fits(entry.path()));
        let file = file.ok_or(format!(
            "the engine wrote no {pattern} in the folder where it ran"
        ))?;
        if file.metadata().is_ok_and(|it| it.len() > LONGEST_REPLAY) {
            return Err("it is larger than 32 MiB".into());
        }
        let bytes = fs::read(file.path()).map_err(|error| error.to_string())?;
        let extension = file
            .path()
            .extension()
            .and_then(|it| it.to_str())
            .filter(|it| {
                (1..=LONGEST_EXTENSION).contains(&it.len())
                    && it.chars().all(|c| c.is_ascii_alphanumeric())
            });
        Ok(ReplayFile {
            extension: extension.unwrap_or("replay").into(),
            encoded: replay_file::encode(&bytes),
        })
    }
}

fn is_too_full(root: &Path) -> bool {
    let mut bytes = 0;
    let mut entries = WalkDir::new(root).into_iter().flatten().enumerate();
    entries.any(|(count, entry)| {
        bytes += entry.metadata().map_or(0, |metadata| metadata.len());
        bytes > MOST_BYTES || count > MOST_FILES
    })
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // An engine may have copied a folder that is read-only.
        for entry in WalkDir::new(&self.root).into_iter().flatten() {
            if entry.file_type().is_dir() {
                let _ = fs::set_permissions(entry.path(), Permissions::from_mode(0o700));
            }
        }
        let _ = fs::remove_dir_all(&self.root);
    }
}
