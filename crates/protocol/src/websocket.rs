//! A WebSocket as a stream of lines. Each message holds one or more whole lines.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use futures::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

pub use tokio_tungstenite::tungstenite::Error as WebSocketError;
pub use tokio_tungstenite::tungstenite::handshake::derive_accept_key as accept_key;

const LONGEST_MESSAGE: usize = 256 << 10;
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
        .max_write_buffer_size(2 * LONGEST_MESSAGE)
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
        }
    }

    pub fn stream(&mut self) -> &mut S {
        &mut self.messages.get_mut().stream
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
            let message = ready!(self.messages.poll_next_unpin(cx));
            match message.transpose().map_err(io::Error::other)? {
                None | Some(Message::Close(_)) => return Poll::Ready(Ok(())),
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
        let fitting = &bytes[..bytes.len().min(LONGEST_MESSAGE)];
        let lines = match memchr::memrchr(b'\n', fitting) {
            Some(last_newline) => &fitting[..=last_newline],
            None => fitting,
        };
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
