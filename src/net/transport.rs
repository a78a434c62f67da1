//! The bytes of one connection.

use matchline_protocol::WebSocket;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::server::TlsStream;

use super::socket::Socket;

/// A plain socket, a TLS stream or a WebSocket.
pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {
    /// The socket that carries it, unless it is in memory.
    fn socket(&mut self) -> Option<&mut Socket>;
}

impl Transport for Socket {
    fn socket(&mut self) -> Option<&mut Socket> {
        Some(self)
    }
}

impl Transport for TlsStream<Socket> {
    fn socket(&mut self) -> Option<&mut Socket> {
        Some(self.get_mut().0)
    }
}

impl Transport for WebSocket<Box<dyn Transport>> {
    fn socket(&mut self) -> Option<&mut Socket> {
        self.stream().socket()
    }
}
