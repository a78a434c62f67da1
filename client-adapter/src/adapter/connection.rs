//! Lines to and from the server.

use std::future::poll_fn;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use anyhow::{Context as _, anyhow, bail};
use matchline_protocol::{Control, LineReader, LineWriter, MAX_LINE};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::options::Options;

const LOBBY_PORT: u16 = 7400;
const GREETING_TIME: Duration = Duration::from_secs(5);

pub struct Connection {
    stream: TcpStream,
    reader: LineReader,
    writer: LineWriter,
}

pub enum Heard {
    Control(Control),
    Game(String),
}

impl Connection {
    pub async fn open(options: &Options) -> anyhow::Result<Self> {
        let (host, port) = split_address(&options.server, LOBBY_PORT)?;
        let connecting = timeout(GREETING_TIME, TcpStream::connect((host, port))).await;
        let stream = connecting.unwrap_or_else(|late| Err(late.into())).with_context(|| {
            format!("no server answers at {host}:{port}; start one with `matchline serve`, or check --server")
        })?;
        stream.set_nodelay(true)?;
        let mut connection = Self { stream, reader: LineReader::new(MAX_LINE), writer: LineWriter::default() };
        match timeout(GREETING_TIME, connection.next()).await {
            Ok(Some(Heard::Control(line))) if line.word() == "hello" => Ok(connection),
            Ok(Some(Heard::Control(line))) if line.word() == "error" => Err(refusal(&line)),
            _ => bail!("{host}:{port} is not a Matchline lobby; give the port that the server lists as `lobby`"),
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

    /// Sends a command, and returns its `@ok` or its `@error`.
    pub async fn ask(&mut self, command: &str) -> anyhow::Result<Result<Control, Control>> {
        self.send(command);
        loop {
            match self.next().await.context("the server closed the connection")? {
                Heard::Control(line) if line.word() == "ok" => return Ok(Ok(line)),
                Heard::Control(line) if line.word() == "error" => return Ok(Err(line)),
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

pub fn refusal(error: &Control) -> anyhow::Error {
    anyhow!(
        "the server refused ({}): {}",
        error.field("code").unwrap_or("error"),
        error.field("text").unwrap_or_default()
    )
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
