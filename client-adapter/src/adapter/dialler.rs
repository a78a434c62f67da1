//! Reaches the server, plainly or through TLS.

use std::time::Duration;

use anyhow::{Context, anyhow};
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;

use crate::failure::Failure;
use crate::options::Options;

const LOBBY_PORT: u16 = 7400;
const TLS_PORT: u16 = 7443;
const CONNECTING_TIME: Duration = Duration::from_secs(5);

pub trait Stream: AsyncRead + AsyncWrite + Unpin {}

impl<S: AsyncRead + AsyncWrite + Unpin> Stream for S {}

pub struct Dialler {
    host: String,
    port: u16,
    tls: Option<TlsConnector>,
}

impl Dialler {
    pub fn new(options: &Options) -> anyhow::Result<Self> {
        let (host, port) = split_address(&options.server, if options.tls { TLS_PORT } else { LOBBY_PORT })?;
        Ok(Self { host: host.into(), port, tls: options.tls.then(|| crate::tls::connector(options)).transpose()? })
    }

    /// Also says whether others on a network could read what is sent.
    pub async fn dial(&self) -> Result<(Box<dyn Stream>, bool), Failure> {
        let Self { host, port, tls } = self;
        let connect = async {
            let socket = timeout(CONNECTING_TIME, TcpStream::connect((host.as_str(), *port))).await??;
            socket.set_nodelay(true)?;
            std::io::Result::Ok((socket.peer_addr()?.ip().to_canonical().is_loopback(), socket))
        };
        let absent =
            || format!("no server answers at {host}:{port}; start one with `matchline serve`, or check --server");
        let (is_local, socket) = connect.await.with_context(absent).map_err(Failure::Lost)?;
        let Some(tls) = tls else { return Ok((Box::new(socket), !is_local)) };
        let name = ServerName::try_from(host.clone()).context("--server has no valid host name")?;
        match timeout(CONNECTING_TIME, tls.connect(name, socket)).await {
            Ok(Ok(stream)) => Ok((Box::new(stream), false)),
            Ok(Err(ref error)) if let Some(why) = error.get_ref().and_then(|error| error.downcast_ref()) => {
                Err(Failure::Other(anyhow!("cannot trust {host}:{port}: {}", crate::tls::explain(why))))
            }
            _ => Err(Failure::lost()),
        }
    }

    /// For a peer that connects, and then does not greet.
    pub fn not_a_lobby(&self) -> Failure {
        let advice = "give the port that the server lists as `lobby`, or its `tls` port with --tls";
        Failure::Lost(anyhow!("{}:{} does not answer as a Matchline lobby; {advice}", self.host, self.port))
    }

    /// Names the folder of the server's tokens. It is the same for its plain and its TLS port.
    pub fn identity(&self) -> String {
        let host = if self.host == "127.0.0.1" {
            "localhost".into()
        } else {
            self.host.to_ascii_lowercase().replace([':', '/'], "-")
        };
        format!("{host}_{}", self.port.wrapping_sub(if self.tls.is_some() { TLS_PORT - LOBBY_PORT } else { 0 }))
    }
}

fn split_address(address: &str, default_port: u16) -> anyhow::Result<(&str, u16)> {
    let address = address.trim();
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
            (host, port.parse().with_context(|| format!("{address} has no valid port; write --server HOST:PORT"))?)
        }
        _ => (address, default_port),
    };
    Ok((host.trim_matches(['[', ']']), port))
}

#[cfg(test)]
mod tests {
    use super::split_address;

    #[test]
    fn the_port_may_be_left_out() {
        let split = |address| split_address(address, 7400).ok();
        assert_eq!(split("box"), Some(("box", 7400)));
        assert_eq!(split("box:1"), Some(("box", 1)));
        assert_eq!([split("::1"), split("[::1]"), split("[::1]:7400")], [Some(("::1", 7400)); 3]);
        assert_eq!(split("box:http"), None);
    }
}
