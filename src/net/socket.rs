//! A client's TCP socket, and what it shows of the way to the client.

use std::io::{self, Read};
use std::net::IpAddr;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::listener::turn_away;
use super::tcp_info;

pub struct Socket {
    socket: TcpStream,
    is_relayed: bool,
    /// Whether reads go to the operating system, though the runtime has not heard of any input.
    insisting: bool,
    bytes_written: u64,
    /// Measured as the connection was accepted, since the kernel forgets the handshake in time.
    first_round_trip: Option<Duration>,
}

/// How far some output is known to have come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivery {
    /// None of it has left this program.
    Unsent,
    /// None of it is acknowledged, but it may have arrived.
    InFlight,
    /// None of it is acknowledged, and the kernel is sending it again.
    Lost,
    /// Some of it has arrived, or there is no telling.
    Arrived,
}

impl Socket {
    pub fn new(socket: TcpStream, peer: IpAddr, proxies: &[IpAddr]) -> Self {
        let peer = peer.to_canonical();
        let mut socket = Self {
            socket,
            is_relayed: peer.is_loopback() || proxies.contains(&peer),
            insisting: false,
            bytes_written: 0,
            first_round_trip: None,
        };
        socket.first_round_trip = socket.least_round_trip();
        socket
    }

    /// Waits for the first byte, and leaves it to be read. No text begins as a handshake does.
    pub async fn begins_tls(&self) -> bool {
        const HANDSHAKE_RECORD: u8 = 0x16;
        let mut first = [0];
        self.socket.peek(&mut first).await.is_ok() && first == [HANDSHAKE_RECORD]
    }

    /// Sends a last text, and closes.
    pub fn turn_away(self, text: &str) {
        turn_away(self.socket, text);
    }

    /// Whether the peer may be a proxy or a tunnel, beyond which the kernel sees nothing.
    pub fn is_relayed(&self) -> bool {
        self.is_relayed
    }

    /// Only the least counts, because a client can hold back its later acknowledgements.
    pub fn least_round_trip(&self) -> Option<Duration> {
        let lately = self.kernel_info()?.least_round_trip;
        lately.into_iter().chain(self.first_round_trip).min()
    }

    pub fn bytes_written(&self) -> u64 {
        self.bytes_written
    }

    /// What has become of the output after the first `offset` bytes.
    pub fn delivery_from(&self, offset: u64) -> Delivery {
        if self.bytes_written == offset {
            return Delivery::Unsent;
        }
        match self
            .kernel_info()
            .filter(|info| info.bytes_acknowledged <= offset)
        {
            Some(info) if info.is_retransmitting => Delivery::Lost,
            Some(_) => Delivery::InFlight,
            None => Delivery::Arrived,
        }
    }

    /// Keeps the kernel from going on with lost output once the socket is dropped.
    pub fn discard_output(&self) {
        // This fails only on a connection that is dead already.
        let _ = SockRef::from(&self.socket).set_linger(Some(Duration::ZERO));
    }

    /// Makes reads go to the operating system, until one finds nothing. Under load, the runtime
    /// may take a while to hear that a socket is readable.
    pub fn force_next_read(&mut self) {
        self.insisting = true;
    }

    /// Moves the connection to the current runtime, from the one that accepted it.
    pub fn move_here(&mut self) -> io::Result<()> {
        let duplicate = SockRef::from(&self.socket).try_clone()?;
        self.socket = TcpStream::from_std(duplicate.into())?;
        Ok(())
    }

    fn kernel_info(&self) -> Option<tcp_info::TcpInfo> {
        if self.is_relayed {
            None
        } else {
            tcp_info::read(&self.socket)
        }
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
        let count = ready!(Pin::new(&mut self.socket).poll_write(cx, bytes))?;
        self.bytes_written += count as u64;
        Poll::Ready(Ok(count))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}
