//! Writing to stdout, as text or CSV. Errors are marked, so that a closed pipe can be recognised.

use std::fmt::Display;
use std::io::{self, Write};

#[derive(Debug, thiserror::Error)]
#[error("cannot write to stdout: {0}")]
struct StdoutError(io::Error);

/// How a command prints a list.
#[derive(Clone, Copy)]
pub enum OutputFormat {
    Table,
    Json,
    Csv,
}

impl OutputFormat {
    /// From `--json` and `--csv`, which exclude each other.
    pub fn from_flags(json: bool, csv: bool) -> Self {
        if json {
            Self::Json
        } else if csv {
            Self::Csv
        } else {
            Self::Table
        }
    }
}

pub struct Stdout(io::Stdout);

pub fn stdout() -> Stdout {
    Stdout(io::stdout())
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(stdout_error)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes).map_err(stdout_error)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(stdout_error)
    }
}

pub fn stdout_error(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), StdoutError(error))
}

/// Unlike `println!`, it does not panic when the reader has gone.
pub fn print(text: impl Display) -> anyhow::Result<()> {
    Ok(writeln!(stdout(), "{text}")?)
}

/// Whether the error is only that the reader of stdout, such as `head`, has seen enough.
pub fn is_reader_gone(error: &anyhow::Error) -> bool {
    let Some(error) = error.downcast_ref::<io::Error>() else {
        return false;
    };
    error.kind() == io::ErrorKind::BrokenPipe
        && error
            .get_ref()
            .is_some_and(|inner| inner.is::<StdoutError>())
}

/// CSV on stdout, which has its header even if no row follows.
pub struct CsvOutput(csv::Writer<Stdout>);

impl CsvOutput {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<[u8]>>) -> anyhow::Result<Self> {
        let mut writer = csv::WriterBuilder::new()
            .has_headers(false)
            .from_writer(stdout());
        writer.write_record(header).map_err(unwrap_csv_error)?;
        Ok(Self(writer))
    }

    /// Text that users chose must go through [`crate::sheet::escape_formula`]. A name need not,
    /// as it starts with a letter or a digit.
    pub fn add(&mut self, row: impl serde::Serialize) -> anyhow::Result<()> {
        self.0.serialize(row).map_err(unwrap_csv_error)
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        Ok(self.0.flush()?)
    }
}

/// Takes an I/O error out of its wrapper, so that [`is_reader_gone`] recognises it.
fn unwrap_csv_error(error: csv::Error) -> anyhow::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        other => anyhow::anyhow!("cannot write a row: {other:?}"),
    }
}
