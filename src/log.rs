//! The server's log, which a thread of its own writes to stderr.

use std::io::{self, BufWriter, IsTerminal, Stderr, Write};
use std::time::Duration;

use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

/// A log that nobody reads must not stop the server, so lines past this many are dropped.
const MOST_QUEUED_LINES: usize = 16_384;
const PAUSE_AFTER_FLUSH: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Default, serde::Deserialize, clap::ValueEnum)]
#[serde(try_from = "String")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

impl TryFrom<String> for LogFormat {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        clap::ValueEnum::from_str(word.trim(), true).map_err(|_| "give text or json")
    }
}

/// Dropping the guard writes what is left.
pub fn start(format: LogFormat) -> WorkerGuard {
    let stderr = PacedStderr(BufWriter::new(io::stderr()));
    let (log, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(MOST_QUEUED_LINES)
        .finish(stderr);
    let logger = tracing_subscriber::fmt()
        .with_writer(log)
        .with_target(false);
    // This crate logs an error for each self-signed certificate, which may yet be trusted.
    let filter = Targets::new()
        .with_default(LevelFilter::INFO)
        .with_target("rustls_platform_verifier", LevelFilter::OFF);
    match format {
        LogFormat::Text => {
            let logger = logger.with_ansi(io::stderr().is_terminal());
            logger.finish().with(filter).init();
        }
        LogFormat::Json => logger
            .json()
            .flatten_event(true)
            .finish()
            .with(filter)
            .init(),
    }
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{}", matchline_protocol::printable(&panic.to_string()))
    }));
    guard
}

/// Pauses after each flush, so that a busy server does not wake the thread for every line.
struct PacedStderr(BufWriter<Stderr>);

impl Write for PacedStderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()?;
        std::thread::sleep(PAUSE_AFTER_FLUSH);
        Ok(())
    }
}
