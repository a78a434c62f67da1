//! A listening socket that keeps accepting after errors.

use std::io::{self, Read, Write};
use std::net::SocketAddr;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

/// Large, because all the adapters reconnect at once after a restart.
const BACKLOG: u32 = 4096;
const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// Finds the dead links of clients that do not answer pings.
const KEEPALIVE: Duration = Duration::from_secs(20);

pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
}

impl Listener {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = if address.is_ipv4() {
            TcpSocket::new_v4()?
        } else {
            TcpSocket::new_v6()?
        };
        // On Windows the option would let a second server take the same port.
        socket.set_reuseaddr(cfg!(unix))?;
        if address.is_ipv6() {
            // Windows and some other systems would otherwise keep IPv4 clients out of `::`.
            SockRef::from(&socket).set_only_v6(false)?;
        }
        socket.bind(address)?;
        let socket = socket.listen(BACKLOG)?;
        Ok(Self {
            address: socket.local_addr()?,
            socket,
        })
    }

    /// Moves the socket to another runtime.
    pub fn move_to(self, runtime: &tokio::runtime::Runtime) -> io::Result<Self> {
        let socket = self.socket.into_std()?;
        let _context = runtime.enter();
        Ok(Self {
            socket: TcpListener::from_std(socket)?,
            address: self.address,
        })
    }

    /// Waits out errors, such as having no file descriptor left.
    pub async fn accept(&self) -> (TcpStream, SocketAddr) {
        let mut reported = false;
        loop {
            match self.socket.accept().await {
                Ok((stream, peer)) => {
                    // These fail only on a connection that is already dead, which its first read
                    // will show.
                    let _ = stream.set_nodelay(true);
                    let keepalive = TcpKeepalive::new()
                        .with_time(KEEPALIVE)
                        .with_interval(KEEPALIVE / 4);
                    let _ = SockRef::from(&stream).set_tcp_keepalive(&keepalive);
                    return (stream, peer);
                }
                Err(error) => {
                    if !reported {
                        reported = true;
                        let address = self.address;
                        tracing::warn!(%address, %error, "cannot accept connections for now");
                    }
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
            }
        }
    }
}

/// Sends `message` and closes, without waiting for anything: a refused connection must hold no
/// descriptor.
pub fn turn_away(stream: TcpStream, message: &str) {
    let socket = SockRef::from(&stream);
    // Closing with input unread would reset the connection.
    let _ = (&*socket).read(&mut [0; 4096]);
    let _ = (&*socket).write(message.as_bytes());
}
