//! A log of what a bot was told and what it said.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use matchline_protocol::printable;

/// A bot that never stops writing to stderr must not fill the disk.
const STDERR_BYTES: u64 = 64 << 20;

/// Each line is `SECONDS MARK TEXT`. The mark is `<` to the bot, `>` from it, `!` its stderr, `#` anything else.
#[derive(Clone)]
pub struct Transcript {
    started: Instant,
    stderr_bytes: Arc<AtomicU64>,
    sink: Arc<Mutex<dyn Write + Send>>,
}

impl Transcript {
    pub fn new(sink: impl Write + Send + 'static) -> Self {
        Self { started: Instant::now(), stderr_bytes: Arc::default(), sink: Arc::new(Mutex::new(sink)) }
    }

    pub(crate) fn log_stderr(&self, bytes: &[u8]) {
        if self.stderr_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed) < STDERR_BYTES {
            self.log('!', &String::from_utf8_lossy(bytes));
        }
    }

    /// Logs each line of `text`. A log that cannot be written must not cost a match, so errors are dropped.
    pub fn log(&self, mark: char, text: &str) {
        let seconds = self.started.elapsed().as_secs_f64();
        let lines = text.strip_suffix('\n').unwrap_or(text).split('\n');
        let entries: String = lines.map(|line| format!("{seconds:9.3} {mark} {}\n", printable(line))).collect();
        let _ = self.sink.lock().unwrap_or_else(PoisonError::into_inner).write_all(entries.as_bytes());
    }
}
