//! A running bot, as a pair of line streams.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use anyhow::anyhow;
use matchline_protocol::{LineReader, LineWriter, MAX_LINE};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::process::Process;
use crate::{Exit, Transcript};

/// A bot that has closed its output gets this long to exit, so that its own exit status can be reported.
const EXIT_TIME: Duration = Duration::from_millis(500);

/// How to start a bot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Launch {
    Program { path: OsString, arguments: Vec<OsString> },
}

/// Dropping it kills the bot and everything that the bot started.
pub struct Bot {
    input: Box<dyn AsyncWrite + Send + Unpin>,
    output: Box<dyn AsyncRead + Send + Unpin>,
    writer: LineWriter,
    reader: LineReader,
    has_ended: bool,
    transcript: Option<Transcript>,
    /// Dropping the sender tells the supervisor to stop.
    supervisor: Option<(oneshot::Sender<()>, JoinHandle<Exit>)>,
}

impl Bot {
    pub fn start(launch: &Launch, transcript: Option<Transcript>) -> anyhow::Result<Self> {
        let ((alive, stop), log) = (oneshot::channel(), transcript.clone());
        let Launch::Program { path, arguments } = launch;
        let mut command = Command::new(path);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Process::spawn(command).map_err(|error| cannot_start(Path::new(path), &error))?;
        let (input, output) = process.pipes().ok_or_else(|| anyhow!("the bot has no pipes"))?;
        Ok(Self {
            input: Box::new(input),
            output: Box::new(output),
            writer: LineWriter::default(),
            reader: LineReader::new(MAX_LINE),
            has_ended: false,
            transcript,
            supervisor: Some((alive, tokio::spawn(async move { process.supervise(stop, log.as_ref()).await }))),
        })
    }

    /// Queues whole lines. They are written by [`Self::flush`].
    pub fn send(&mut self, lines: &str) {
        self.writer.push(lines);
        self.transcript.iter().filter(|_| !lines.is_empty()).for_each(|transcript| transcript.log('<', lines));
    }

    /// Writes what the bot takes, and arranges a wake-up for the rest. A bot need not read at all.
    pub fn flush(&mut self, cx: &mut Context<'_>) {
        let _ = self.writer.poll_flush(cx, &mut self.input);
    }

    /// The bot's next line, trimmed, or `None` once its output has ended.
    pub fn poll_line(&mut self, cx: &mut Context<'_>) -> Poll<Option<String>> {
        let line = ready!(self.reader.poll_line(cx, &mut self.output)).or_else(|| self.reader.take_rest());
        let line = line.map(|line| line.unwrap_or_else(|unreadable| unreadable.to_string()));
        self.has_ended = line.is_none();
        self.transcript.iter().zip(&line).for_each(|(transcript, line)| transcript.log('>', line));
        Poll::Ready(line)
    }

    /// Whether the bot has written anything, even part of a line.
    pub fn has_printed(&self) -> bool {
        self.reader.bytes_read() > 0
    }

    /// Kills the bot unless it is ending by itself, and says how it ended.
    pub async fn stop(&mut self) -> Exit {
        let Some((alive, mut supervisor)) = self.supervisor.take() else { return Exit::default() };
        if self.has_ended
            && let Ok(exit) = tokio::time::timeout(EXIT_TIME, &mut supervisor).await
        {
            return exit.unwrap_or_default();
        }
        drop(alive);
        supervisor.await.unwrap_or_default()
    }
}

pub(crate) fn cannot_start(program: &Path, error: &io::Error) -> anyhow::Error {
    let shown = program.display();
    let remedy = match error.kind() {
        io::ErrorKind::PermissionDenied => format!("make it executable: chmod +x {shown}"),
        io::ErrorKind::NotFound if !program.is_file() => "check the path, and give arguments as separate words".into(),
        io::ErrorKind::NotFound if program.components().count() == 1 => format!("write it as ./{shown}"),
        io::ErrorKind::NotFound if std::fs::read(program).is_ok_and(|script| has_crlf_shebang(&script)) => {
            "it was saved with CRLF line endings, which spoil its #! line; save it with LF".into()
        }
        _ => "check that its first line, such as #!/bin/sh, names an interpreter that is installed".into(),
    };
    anyhow!("cannot start {shown}: {error}; {remedy}")
}

fn has_crlf_shebang(script: &[u8]) -> bool {
    script.split(|&byte| byte == b'\n').next().is_some_and(|first| first.starts_with(b"#!") && first.ends_with(b"\r"))
}
