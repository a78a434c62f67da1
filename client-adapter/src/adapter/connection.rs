//! Lines to and from the server.

use std::future::poll_fn;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use anyhow::{Context as _, anyhow};
use matchline_protocol::{Control, LineReader, LineWriter, MAX_LINE};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::options::Options;

const LOBBY_PORT: u16 = 7400;
const GREETING_TIME: Duration = Duration::from_secs(5);

pub struct Connection {
    /// Names the server, as a folder for its tokens.
    pub identity: String,
    stream: TcpStream,
    reader: LineReader,
    writer: LineWriter,
}

pub enum Heard {
    Control(Control),
    Game(String),
}

pub enum Failure {
    /// The connection could not be made, or broke.
    Lost(anyhow::Error),
    /// An `@error`, or an `@unqueued`.
    Refused(Control),
    Other(anyhow::Error),
}

impl Connection {
    pub async fn open(options: &Options) -> Result<Self, Failure> {
        let (host, port) = split_address(&options.server, LOBBY_PORT)?;
        let connecting = timeout(GREETING_TIME, TcpStream::connect((host, port))).await;
        let stream = connecting
            .unwrap_or_else(|late| Err(late.into()))
            .with_context(|| {
                format!("no server answers at {host}:{port}; start one with `matchline serve`, or check --server")
            })
            .map_err(Failure::Lost)?;
        stream.set_nodelay(true).map_err(|_| Failure::lost())?;
        let host_name =
            if host == "127.0.0.1" { "localhost".into() } else { host.to_ascii_lowercase().replace([':', '/'], "-") };
        let mut connection = Self {
            identity: format!("{host_name}_{port}"),
            stream,
            reader: LineReader::new(MAX_LINE),
            writer: LineWriter::default(),
        };
        match timeout(GREETING_TIME, connection.next()).await {
            Ok(Some(Heard::Control(line))) if line.word() == "hello" => Ok(connection),
            Ok(Some(Heard::Control(line))) if line.word() == "error" => Err(Failure::Refused(line)),
            _ => Err(Failure::Lost(anyhow!(
                "{host}:{port} does not answer as a Matchline lobby; give the port that the server lists as `lobby`"
            ))),
        }
    }

    pub fn send(&mut self, line: &str) {
        self.writer.push_line(line);
    }

    pub fn flush(&mut self, cx: &mut Context<'_>) {
        let _ = self.writer.poll_flush(cx, &mut self.stream);
    }

    /// `None` when the connection is gone.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<Heard>> {
        let line = ready!(self.reader.poll_line(cx, &mut self.stream)).and_then(Result::ok);
        Poll::Ready(line.map(|line| Control::parse(line).map_or_else(Heard::Game, Heard::Control)))
    }

    async fn next(&mut self) -> Option<Heard> {
        poll_fn(|cx| {
            self.flush(cx);
            self.poll_next(cx)
        })
        .await
    }

    /// Sends a command, and returns its `@ok`.
    pub async fn ask(&mut self, command: &str) -> Result<Control, Failure> {
        self.send(command);
        loop {
            match self.next().await.ok_or_else(Failure::lost)? {
                Heard::Control(line) if line.word() == "ok" => return Ok(line),
                Heard::Control(line) if line.word() == "error" => return Err(Failure::Refused(line)),
                _ => {}
            }
        }
    }

    /// Waits a moment for the server to close, so that the name is free when the adapter exits.
    pub async fn quit(mut self) {
        self.send("@quit");
        let _ = timeout(Duration::from_secs(1), async { while self.next().await.is_some() {} }).await;
    }
}

impl Failure {
    pub fn lost() -> Self {
        Self::Lost(anyhow!("the connection to the server is lost"))
    }

    /// Whether trying again later may help. A guest's name is taken until the server notices that its link is dead.
    pub fn may_pass(&self) -> bool {
        let passing = ["shutdown", "storage", "server-full", "too-fast", "room-changed", "name-in-use"];
        matches!(self, Self::Lost(_)) || self.cause().is_some_and(|cause| passing.contains(&cause))
    }

    pub fn is_shutdown(&self) -> bool {
        self.cause() == Some("shutdown")
    }

    fn cause(&self) -> Option<&str> {
        let Self::Refused(line) = self else { return None };
        line.field("reason").or(line.field("code"))
    }

    pub fn into_error(self) -> anyhow::Error {
        match self {
            Self::Lost(error) | Self::Other(error) => error,
            Self::Refused(line) => match line.field("code") {
                Some(code) => anyhow!("the server refused ({code}): {}", line.field("text").unwrap_or_default()),
                None => anyhow!("the server ended the wait ({})", line.field("reason").unwrap_or_default()),
            },
        }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}

fn split_address(address: &str, default_port: u16) -> anyhow::Result<(&str, u16)> {
    let address = address.trim();
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
            (host, port.parse().with_context(|| format!("{address} has no valid port; write --server HOST:PORT"))?)
        }
        _ => (address, default_port),
    };
    Ok((host.trim_matches(['[', ']']), port))
}

#[cfg(test)]
mod tests {
    use super::split_address;

    #[test]
    fn the_port_may_be_left_out() {
        let split = |address| split_address(address, 7400).ok();
        assert_eq!(split("box"), Some(("box", 7400)));
        assert_eq!(split("box:1"), Some(("box", 1)));
        assert_eq!([split("::1"), split("[::1]"), split("[::1]:7400")], [Some(("::1", 7400)); 3]);
        assert_eq!(split("box:http"), None);
    }
}
