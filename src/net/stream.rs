//! The bytes of one connection.

use std::io::{self, Read};
use std::pin::Pin;
use std::task::{Context, Poll};

use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;

/// A socket that can be read before the runtime has heard that it is readable, which under load may take a while.
pub struct Socket {
    socket: TcpStream,
    insisting: bool,
}

/// A plain or an encrypted connection.
pub type Stream = Either<Socket, Box<TlsStream<Socket>>>;

impl Socket {
    pub fn new(socket: TcpStream) -> Self {
        Self { socket, insisting: false }
    }

    /// Makes the reads of a stream go to the operating system, until one finds nothing.
    pub fn insist(stream: &mut Stream) {
        match stream {
            Either::Left(socket) => socket.insisting = true,
            Either::Right(tls) => tls.get_mut().0.insisting = true,
        }
    }
}

impl AsyncRead for Socket {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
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
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}
