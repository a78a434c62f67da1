//! A log of what a bot was told and what it said.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use anyhow::{Context, bail};
use matchline_protocol::printable;

/// A bot that never stops writing to stderr must not fill the disk.
const STDERR_BYTES: u64 = 64 << 20;

/// Each line is `SECONDS MARK TEXT`. The mark is `<` to the bot, `>` from it, `!` its stderr, `#`
/// anything else.
#[derive(Clone)]
pub struct Transcript {
    started: Instant,
    stderr_bytes: Arc<AtomicU64>,
    file: Arc<Mutex<File>>,
    path: PathBuf,
    first_error: Arc<OnceLock<std::io::Error>>,
}

impl Transcript {
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let file = File::create(path)
            .with_context(|| format!("cannot write the transcript to {}", path.display()))?;
        Ok(Self {
            started: Instant::now(),
            stderr_bytes: Arc::default(),
            file: Arc::new(Mutex::new(file)),
            path: path.into(),
            first_error: Arc::default(),
        })
    }

    /// Fails if any line could not be written.
    pub fn ensure_written(&self) -> anyhow::Result<()> {
        if let Some(error) = self.first_error.get() {
            bail!(
                "cannot write the transcript to {}: {error}",
                self.path.display()
            );
        }
        Ok(())
    }

    /// Logs text that the bot neither read nor wrote, such as a control line.
    pub fn log_note(&self, text: &str) {
        self.log('#', text);
    }

    pub(crate) fn log_input(&self, lines: &str) {
        self.log('<', lines);
    }

    pub(crate) fn log_output(&self, line: &str) {
        self.log('>', line);
    }

    pub(crate) fn log_stderr(&self, bytes: &[u8]) {
        let count = bytes.len() as u64;
        let logged_before = self.stderr_bytes.fetch_add(count, Ordering::Relaxed);
        if logged_before < STDERR_BYTES {
            self.log('!', &String::from_utf8_lossy(bytes));
        }
    }

    /// Logs each line of `text`. A log that cannot be written must not cost a match, so an error
    /// waits for [`Self::ensure_written`].
    fn log(&self, mark: char, text: &str) {
        let seconds = self.started.elapsed().as_secs_f64();
        let lines = text.strip_suffix('\n').unwrap_or(text).split('\n');
        let entries: String = lines
            .map(|line| format!("{seconds:9.3} {mark} {}\n", printable(line)))
            .collect();
        let written = self
            .file
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write_all(entries.as_bytes());
        if let Err(error) = written {
            let _ = self.first_error.set(error);
        }
    }
}
