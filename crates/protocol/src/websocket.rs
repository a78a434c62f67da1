//! A WebSocket as a stream of lines. Each message holds one or more whole lines.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use futures::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Sleep, sleep};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};

pub use tokio_tungstenite::tungstenite::Error as WebSocketError;
pub use tokio_tungstenite::tungstenite::handshake::derive_accept_key as accept_key;

use crate::codec::{LONGEST_LINE, MAX_LINE};

/// What is taken from the peer: the longest line of any game, with room for its ending.
const LONGEST_MESSAGE: usize = LONGEST_LINE + MAX_LINE;
/// Lines are sent together up to this size. A longer line is a message of its own.
const PACKED_BYTES: usize = 256 << 10;
/// More than any one line that a referee can send.
const MOST_UNSENT_BYTES: usize = 9 << 20;
/// A peer that is refused gets this long to finish what it is sending. A connection that closed
/// with input unread would be reset, and the reason lost.
const REFUSAL_TIME: Duration = Duration::from_secs(1);
/// Small, because a server holds one buffer for each of many thousands of connections.
const READ_SIZE: usize = 2048;
/// The most bytes that a peer may send without a line in them, such as pings and empty fragments.
/// The other limits on input count only lines.
const MOST_CREDIT: usize = 2 * LONGEST_MESSAGE;
/// What a frame may take beside its payload.
const FRAMING_BYTES: usize = 32;
/// Pings that come more often than this use up the credit.
const PING_SPACING: Duration = Duration::from_millis(100);

pub struct WebSocket<S> {
    messages: WebSocketStream<CreditLimited<S>>,
    /// The rest of the last message.
    unread: Bytes,
    lacks_newline: bool,
    last_ping: Instant,
    /// Present once the peer has sent what cannot be read.
    refusal: Option<Box<Refusal>>,
}

struct Refusal {
    unsent: Option<CloseFrame>,
    deadline: Pin<Box<Sleep>>,
}

impl Refusal {
    /// `None` if the connection itself has failed.
    fn after(error: &WebSocketError) -> Option<Self> {
        let (code, reason) = match error {
            WebSocketError::Capacity(_) => (CloseCode::Size, "a message may have 1 MiB"),
            WebSocketError::Utf8(_) => (CloseCode::Invalid, "a text message must be UTF-8"),
            _ => return None,
        };
        let reason = reason.into();
        Some(Self {
            unsent: Some(CloseFrame { code, reason }),
            deadline: Box::pin(sleep(REFUSAL_TIME)),
        })
    }
}

/// A stream whose reads use up a credit of bytes, and fail when none is left. Each message earns
/// its bytes back.
struct CreditLimited<S> {
    stream: S,
    credit: usize,
}

impl<S> CreditLimited<S> {
    fn new(stream: S) -> Self {
        Self {
            stream,
            credit: MOST_CREDIT,
        }
    }
}

fn config() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(READ_SIZE)
        .write_buffer_size(0)
        // Answers to pings would otherwise pile up for a peer that never reads.
        .max_write_buffer_size(MOST_UNSENT_BYTES)
        .max_message_size(Some(LONGEST_MESSAGE))
        .max_frame_size(Some(LONGEST_MESSAGE))
}

impl<S: AsyncRead + AsyncWrite + Unpin> WebSocket<S> {
    /// For a server that has answered the request to upgrade. `already_read` holds any bytes that
    /// it read after that request.
    pub async fn accepted(stream: S, already_read: Vec<u8>) -> Self {
        let stream = CreditLimited::new(stream);
        let config = Some(config());
        let messages =
            WebSocketStream::from_partially_read(stream, already_read, Role::Server, config).await;
        Self::new(messages)
    }

    /// Asks a server to upgrade.
    pub async fn request(stream: S, url: &str) -> Result<Self, WebSocketError> {
        let stream = CreditLimited::new(stream);
        let (messages, _response) =
            tokio_tungstenite::client_async_with_config(url, stream, Some(config())).await?;
        Ok(Self::new(messages))
    }

    fn new(messages: WebSocketStream<CreditLimited<S>>) -> Self {
        Self {
            messages,
            unread: Bytes::new(),
            lacks_newline: false,
            last_ping: Instant::now(),
            refusal: None,
        }
    }

    pub fn stream(&mut self) -> &mut S {
        &mut self.messages.get_mut().stream
    }

    /// Tells the peer why it is refused, and then drops what it sends until it closes.
    fn poll_refusal(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Some(refusal) = &mut self.refusal else {
            return Poll::Ready(Ok(()));
        };
        if refusal.deadline.as_mut().poll(cx).is_ready() {
            return Poll::Ready(Ok(()));
        }
        if refusal.unsent.is_some() {
            ready!(self.messages.poll_ready_unpin(cx)).map_err(io::Error::other)?;
            let close = Message::Close(refusal.unsent.take());
            self.messages
                .start_send_unpin(close)
                .map_err(io::Error::other)?;
        }
        ready!(self.messages.poll_flush_unpin(cx)).map_err(io::Error::other)?;
        let mut scrap = [0; 8 * READ_SIZE];
        let mut scrap = ReadBuf::new(&mut scrap);
        ready!(Pin::new(self.stream()).poll_read(cx, &mut scrap))?;
        if scrap.filled().is_empty() {
            return Poll::Ready(Ok(()));
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    fn refund(&mut self, payload_bytes: usize) {
        let credit = &mut self.messages.get_mut().credit;
        *credit = MOST_CREDIT.min(*credit + payload_bytes + FRAMING_BYTES);
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for WebSocket<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        while self.unread.is_empty() && !self.lacks_newline {
            if self.refusal.is_some() {
                return self.poll_refusal(cx);
            }
            let message = match ready!(self.messages.poll_next_unpin(cx)).transpose() {
                Ok(message) => message,
                Err(error) => {
                    let refusal = Refusal::after(&error).ok_or_else(|| io::Error::other(error))?;
                    self.refusal = Some(refusal.into());
                    continue;
                }
            };
            match message {
                None => return Poll::Ready(Ok(())),
                // The next poll sends the answer to it, and then ends.
                Some(Message::Close(_)) => {}
                Some(message @ (Message::Text(_) | Message::Binary(_))) => {
                    self.refund(message.len());
                    self.unread = message.into_data();
                    self.lacks_newline = !self.unread.ends_with(b"\n");
                }
                Some(ping) if self.last_ping.elapsed() >= PING_SPACING => {
                    self.last_ping = Instant::now();
                    self.refund(ping.len());
                }
                Some(_) => {}
            }
        }
        let count = self.unread.len().min(buffer.remaining());
        buffer.put_slice(&self.unread[..count]);
        self.unread.advance(count);
        if self.lacks_newline && buffer.remaining() > 0 {
            buffer.put_slice(b"\n");
            self.lacks_newline = false;
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for WebSocket<S> {
    /// The bytes must be whole lines.
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.messages.poll_ready_unpin(cx)).map_err(io::Error::other)?;
        let fitting = &bytes[..bytes.len().min(PACKED_BYTES)];
        let last_newline = memchr::memrchr(b'\n', fitting).or_else(|| memchr::memchr(b'\n', bytes));
        let lines = last_newline.map_or(bytes, |last| &bytes[..=last]);
        let text = str::from_utf8(lines).map_err(io::Error::other)?;
        self.messages
            .start_send_unpin(Message::text(text))
            .map_err(io::Error::other)?;
        Poll::Ready(Ok(lines.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.messages.poll_flush_unpin(cx).map_err(io::Error::other)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.messages.poll_close_unpin(cx).map_err(io::Error::other)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for CreditLimited<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.credit == 0 {
            return Poll::Ready(Err(io::Error::other("too many frames without a line")));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(cx, buffer))?;
        self.credit = self.credit.saturating_sub(buffer.filled().len() - before);
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for CreditLimited<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
