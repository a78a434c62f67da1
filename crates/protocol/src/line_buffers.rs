//! Buffers for the two directions of a stream. They hold no stream themselves, so that one stream
//! can serve both, or be replaced; and they are polled, so that no cancelled future can lose half a
//! line.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Buf, BufMut, BytesMut};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::Decoder;
use tokio_util::io::poll_read_buf;

use crate::codec::{LineCodec, Unreadable};

/// Small, because a server holds one buffer for each of many thousands of connections. Longer lines
/// grow it.
const READ_SIZE: usize = 256;

/// After this many reads the caller gets a turn, and can count bytes, even if a line never ends.
const READS_PER_POLL: usize = 16;

/// Reads trimmed lines of a bounded length.
pub struct LineReader {
    codec: LineCodec,
    buffer: BytesMut,
    ended: bool,
    bytes_read: u64,
}

impl LineReader {
    pub fn new(line_limit: usize) -> Self {
        Self {
            codec: LineCodec::new(line_limit),
            buffer: BytesMut::new(),
            ended: false,
            bytes_read: 0,
        }
    }

    /// For lines on their way to a bot, in which spaces may be part of a map.
    pub fn keeping_padding(mut self) -> Self {
        self.codec.keeps_padding = true;
        self
    }

    pub fn set_limit(&mut self, line_limit: usize) {
        self.codec.limit = line_limit;
    }

    /// The next line, or `None` once the stream has ended or failed.
    ///
    /// An unfinished last line is left for [`Self::take_rest`], since only the caller can say
    /// whether it was cut short or just lacks its newline.
    pub fn poll_line<R: AsyncRead + Unpin>(
        &mut self,
        cx: &mut Context<'_>,
        stream: &mut R,
    ) -> Poll<Option<Result<String, Unreadable>>> {
        for _ in 0..READS_PER_POLL {
            if !self.buffer.is_empty()
                && let Ok(Some(line)) = self.codec.decode(&mut self.buffer)
            {
                return Poll::Ready(Some(line));
            }
            if self.ended {
                return Poll::Ready(None);
            }
            self.buffer.reserve(READ_SIZE);
            match ready!(poll_read_buf(Pin::new(&mut *stream), cx, &mut self.buffer)) {
                Ok(0) | Err(_) => self.ended = true,
                Ok(count) => self.bytes_read += count as u64,
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    /// The last line of a stream that ended without a newline.
    pub fn take_rest(&mut self) -> Option<Result<String, Unreadable>> {
        self.codec.decode_eof(&mut self.buffer).ok()?
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }
}

/// Gathers text, so that a whole prompt leaves in one write.
#[derive(Default)]
pub struct LineWriter {
    buffer: BytesMut,
    unflushed: bool,
}

impl LineWriter {
    /// Queues lines that already end in newlines.
    #[inline]
    pub fn push(&mut self, lines: &str) {
        self.buffer.extend_from_slice(lines.as_bytes());
    }

    pub fn push_line(&mut self, line: &str) {
        self.push(line);
        self.buffer.put_u8(b'\n');
    }

    /// How many bytes the stream has not yet taken.
    pub fn backlog(&self) -> usize {
        self.buffer.len()
    }

    /// Whether a flush would do nothing.
    #[inline]
    pub fn is_flushed(&self) -> bool {
        self.buffer.is_empty() && !self.unflushed
    }

    /// Writes all that is queued. After an error the queue is empty.
    pub fn poll_flush<W: AsyncWrite + Unpin>(
        &mut self,
        cx: &mut Context<'_>,
        stream: &mut W,
    ) -> Poll<io::Result<()>> {
        while !self.buffer.is_empty() {
            self.unflushed = true;
            match ready!(Pin::new(&mut *stream).poll_write(cx, &self.buffer)) {
                Ok(count) if count == self.buffer.len() => self.buffer.clear(),
                Ok(count @ 1..) => self.buffer.advance(count),
                failed => {
                    *self = Self::default();
                    let error = failed.err().unwrap_or(io::ErrorKind::WriteZero.into());
                    return Poll::Ready(Err(error));
                }
            }
        }
        if !self.unflushed {
            return Poll::Ready(Ok(()));
        }
        let flushed = ready!(Pin::new(stream).poll_flush(cx));
        self.unflushed = false;
        free_if_large(&mut self.buffer);
        Poll::Ready(flushed)
    }
}

/// An empty buffer otherwise keeps the room that its longest backlog took.
#[inline]
pub(crate) fn free_if_large(buffer: &mut BytesMut) {
    if buffer.is_empty() && buffer.try_reclaim(4 << 20) {
        *buffer = BytesMut::new();
    }
}
