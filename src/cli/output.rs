//! Standard output, whose errors say that they are its own.

use std::fmt::Display;
use std::io::{self, Write};

#[derive(Debug, thiserror::Error)]
#[error("cannot write to stdout: {0}")]
struct StdoutError(io::Error);

pub struct Stdout(io::Stdout);

pub fn stdout() -> Stdout {
    Stdout(io::stdout())
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(name_stdout)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes).map_err(name_stdout)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(name_stdout)
    }
}

pub fn name_stdout(error: io::Error) -> io::Error {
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
pub struct Sheet(csv::Writer<Stdout>);

impl Sheet {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<[u8]>>) -> anyhow::Result<Self> {
        let mut writer = csv::WriterBuilder::new()
            .has_headers(false)
            .from_writer(stdout());
        writer.write_record(header).map_err(plain_error)?;
        Ok(Self(writer))
    }

    /// Text that users chose must go through [`cell_text`]. A name need not, as it starts with a
    /// letter or a digit.
    pub fn add(&mut self, row: impl serde::Serialize) -> anyhow::Result<()> {
        self.0.serialize(row).map_err(plain_error)
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        Ok(self.0.flush()?)
    }
}

/// Keeps a spreadsheet from taking the text for a formula.
pub fn cell_text(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.into()
    }
}

/// So that a reader that has gone is recognised.
fn plain_error(error: csv::Error) -> anyhow::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        other => anyhow::anyhow!("cannot write a row: {other:?}"),
    }
}
