//! Lines in both directions over one connection.

use std::future::poll_fn;
use std::net::IpAddr;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use matchline_protocol::{LineReader, LineWriter, Unreadable};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{Pass, Stream};

/// Bounds on the wait for a peer to read the last lines and close its end.
const LINGER: Duration = Duration::from_secs(1);
const LINGER_BYTES: u64 = 1 << 20;

pub struct Link {
    pub address: IpAddr,
    /// Absent once closed.
    open: Option<(Stream, Pass)>,
    reader: LineReader,
    writer: LineWriter,
}

impl Link {
    pub fn new(stream: Stream, pass: Pass, line_limit: usize) -> Self {
        Self {
            address: pass.address,
            open: Some((stream, pass)),
            reader: LineReader::new(line_limit),
            writer: LineWriter::default(),
        }
    }

    /// Queues whole lines.
    pub fn send(&mut self, lines: &str) {
        if self.open.is_some() {
            self.writer.push(lines);
        }
    }

    /// Writes what the socket takes, and arranges a wake-up for the rest. A broken socket shows when it is read.
    pub fn flush(&mut self, cx: &mut Context<'_>) {
        if let Some((stream, _)) = &mut self.open {
            let _ = self.writer.poll_flush(cx, stream);
        }
    }

    pub fn poll_line(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<String, Unreadable>>> {
        let Some((stream, _)) = &mut self.open else { return Poll::Ready(None) };
        Poll::Ready(ready!(self.reader.poll_line(cx, stream)).or_else(|| self.reader.take_rest()))
    }

    pub fn insist(&mut self) {
        self.open.iter_mut().for_each(|(stream, _)| stream.insist());
    }

    pub fn backlog(&self) -> usize {
        self.writer.backlog()
    }

    pub fn bytes_read(&self) -> u64 {
        self.reader.bytes_read()
    }

    /// Sends what is queued, half-closes, and drains for a moment, so that no reset destroys the last lines.
    pub fn close(&mut self) -> impl Future<Output = ()> + use<> {
        let (open, mut writer) = (self.open.take(), std::mem::take(&mut self.writer));
        let goodbye = async move {
            let (mut stream, _pass) = open?;
            poll_fn(|cx| writer.poll_flush(cx, &mut stream)).await.ok()?;
            stream.shutdown().await.ok()?;
            tokio::io::copy(&mut stream.take(LINGER_BYTES), &mut tokio::io::sink()).await.ok()
        };
        async move { _ = tokio::time::timeout(LINGER, goodbye).await }
    }
}
