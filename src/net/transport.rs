//! The bytes of one connection.

use std::io::{self, Read};
use std::pin::Pin;
use std::task::{Context, Poll};

use matchline_protocol::WebSocket;
use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;

/// A plain socket, a TLS stream or a WebSocket.
pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {
    /// Makes reads go to the operating system, until one finds nothing.
    fn force_next_read(&mut self);

    /// Moves the connection to the current runtime, from the one that accepted it.
    fn move_here(&mut self) -> io::Result<()>;
}

/// A socket that can be read before the runtime has heard that it is readable, which under load may
/// take a while.
pub struct Socket {
    socket: TcpStream,
    insisting: bool,
}

impl Socket {
    pub fn new(socket: TcpStream) -> Self {
        Self {
            socket,
            insisting: false,
        }
    }
}

impl Transport for Socket {
    fn force_next_read(&mut self) {
        self.insisting = true;
    }

    fn move_here(&mut self) -> io::Result<()> {
        let duplicate = SockRef::from(&self.socket).try_clone()?;
        self.socket = TcpStream::from_std(duplicate.into())?;
        Ok(())
    }
}

impl Transport for TlsStream<Socket> {
    fn force_next_read(&mut self) {
        let (socket, _tls) = self.get_mut();
        socket.force_next_read();
    }

    fn move_here(&mut self) -> io::Result<()> {
        let (socket, _tls) = self.get_mut();
        socket.move_here()
    }
}

impl Transport for WebSocket<Box<dyn Transport>> {
    fn force_next_read(&mut self) {
        self.stream().force_next_read();
    }

    fn move_here(&mut self) -> io::Result<()> {
        self.stream().move_here()
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if std::mem::take(&mut self.insisting) {
            match (&*SockRef::from(&self.socket)).read(buffer.initialize_unfilled()) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                read => {
                    self.insisting = true;
                    return Poll::Ready(read.map(|count| buffer.advance(count)));
                }
            }
        }
        Pin::new(&mut self.socket).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}
