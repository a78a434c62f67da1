//! One connection, with its buffers.

use std::future::poll_fn;
use std::task::{Context, Poll};
use std::time::Duration;

use matchline_protocol::{LineReader, LineWriter, Unreadable};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};

use super::Transport;

/// Bounds on the wait for a peer to read the last lines and close its end.
const LINGER: Duration = Duration::from_secs(1);
const LINGER_BYTES: u64 = 1 << 20;
/// Small, because thousands of connections may close at once.
const DRAIN_SIZE: usize = 1024;

pub type Line = Result<String, Unreadable>;

pub struct Wire {
    pub transport: Box<dyn Transport>,
    pub reader: LineReader,
    pub writer: LineWriter,
}

impl Wire {
    pub fn new(transport: Box<dyn Transport>, line_limit: usize) -> Self {
        Self {
            transport,
            reader: LineReader::new(line_limit),
            writer: LineWriter::default(),
        }
    }

    pub fn poll_line(&mut self, cx: &mut Context<'_>) -> Poll<Option<Line>> {
        self.reader.poll_line(cx, &mut self.transport)
    }

    /// Writes what the transport takes, and arranges a wake-up for the rest. Errors are ignored,
    /// since the next read shows a broken connection.
    pub fn flush(&mut self, cx: &mut Context<'_>) {
        if !self.writer.is_flushed() {
            let _ = self.writer.poll_flush(cx, &mut self.transport);
        }
    }

    /// Sends what is queued, half-closes, and drains for a moment, so that no reset destroys the
    /// last lines.
    pub async fn close(mut self) {
        let closing = async {
            poll_fn(|cx| self.writer.poll_flush(cx, &mut self.transport)).await?;
            self.transport.shutdown().await?;
            let mut rest =
                BufReader::with_capacity(DRAIN_SIZE, (&mut self.transport).take(LINGER_BYTES));
            tokio::io::copy_buf(&mut rest, &mut tokio::io::sink()).await
        };
        let _ = tokio::time::timeout(LINGER, closing).await;
    }
}
