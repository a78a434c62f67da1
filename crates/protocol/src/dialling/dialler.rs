//! Reaches the server, plainly or through TLS.

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use rustls::pki_types::ServerName;
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::failure::ServerFailure;
use super::options::{ServerOptions, TrustOptions};
use crate::running_time::timeout;
use crate::text::printable;
use crate::websocket::{WebSocket, WebSocketError};

const LOBBY_PORT: u16 = 7400;
const TLS_PORT: u16 = 7443;
const WEB_PORT: u16 = 7480;
const CONNECTING_TIME: Duration = Duration::from_secs(5);

/// The kernel of a frozen server answers keep-alive probes, and a dead network does not.
const PROBE_AFTER: Duration = Duration::from_secs(2);
const PROBE_EVERY: Duration = Duration::from_secs(1);

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

pub struct Dialler {
    host: String,
    port: u16,
    tls: Option<TlsConnector>,
    /// Present if the lobby is reached through a WebSocket.
    websocket_url: Option<String>,
}

impl Dialler {
    pub fn new(options: &ServerOptions) -> anyhow::Result<Self> {
        Self::to(
            Address::parse(options.server.trim(), options.tls)?,
            &options.trust,
        )
    }

    /// For the site at an `http://` or `https://` address.
    pub fn to_site(url: &str, trust: &TrustOptions) -> anyhow::Result<Self> {
        Self::to(Address::parse(url, false)?, trust)
    }

    fn to(address: Address<'_>, trust: &TrustOptions) -> anyhow::Result<Self> {
        let Address {
            host,
            port,
            is_secure,
            websocket_url,
        } = address;
        let tls = is_secure
            .then(|| super::tls::connector(trust))
            .transpose()?;
        Ok(Self {
            host: host.into(),
            port,
            tls,
            websocket_url,
        })
    }

    pub fn uses_websocket(&self) -> bool {
        self.websocket_url.is_some()
    }

    /// Succeeds as soon as the server's kernel accepts, even if the server itself is frozen.
    pub async fn connect(&self) -> Result<TcpStream, ServerFailure> {
        let Self { host, port, .. } = self;
        let connect = async {
            let connecting = timeout(CONNECTING_TIME, TcpStream::connect((host.as_str(), *port)));
            let socket = connecting
                .await
                .map_err(|_| std::io::ErrorKind::TimedOut)??;
            socket.set_nodelay(true)?;
            std::io::Result::Ok(socket)
        };
        let absent = || {
            format!(
                "no server answers at {host}:{port}; start one with `matchline serve`, or check \
                 --server"
            )
        };
        connect
            .await
            .with_context(absent)
            .map_err(ServerFailure::Lost)
    }

    /// Whether others on a network could read what is sent through the socket.
    pub fn is_exposed(&self, socket: &TcpStream) -> bool {
        let is_local = socket
            .peer_addr()
            .is_ok_and(|peer| peer.ip().to_canonical().is_loopback());
        self.tls.is_none() && !is_local
    }

    /// Makes the handshakes of TLS and of a WebSocket, where they are in use. The caller limits the
    /// time.
    pub async fn shake_hands(&self, socket: TcpStream) -> Result<Box<dyn Stream>, ServerFailure> {
        let stream = self.secure(socket).await?;
        let Some(url) = &self.websocket_url else {
            return Ok(stream);
        };
        match WebSocket::request(stream, url).await {
            Ok(websocket) => Ok(Box::new(websocket)),
            Err(WebSocketError::Http(answer)) => {
                let body = String::from_utf8_lossy(answer.body().as_deref().unwrap_or_default());
                let words: String = body.trim().chars().take(200).collect();
                Err(ServerFailure::Lost(anyhow!(
                    "{url} answers {}: {}",
                    answer.status(),
                    printable(&words)
                )))
            }
            Err(_) => Err(self.not_a_lobby()),
        }
    }

    /// Makes the handshake of TLS, if it is in use.
    pub async fn secure(&self, socket: TcpStream) -> Result<Box<dyn Stream>, ServerFailure> {
        let Self {
            host, port, tls, ..
        } = self;
        let Some(tls) = tls else {
            return Ok(Box::new(socket));
        };
        let name = ServerName::try_from(host.clone()).context("--server has no valid host name")?;
        let remedy = if self.uses_websocket() {
            "the site needs https = true under [web] in its config"
        } else {
            "give the port that the server lists as `tls`"
        };
        match tls.connect(name, socket).await {
            Ok(stream) => Ok(Box::new(stream)),
            Err(error) => match error.get_ref().and_then(|error| error.downcast_ref()) {
                Some(why) => Err(ServerFailure::Other(anyhow!(
                    "cannot trust {host}:{port}: {}",
                    super::tls::explain(why, remedy)
                ))),
                None => Err(ServerFailure::lost()),
            },
        }
    }

    /// For a peer that connects, and then does not greet.
    pub fn not_a_lobby(&self) -> ServerFailure {
        let advice = "give the port that the server lists as `lobby`, its `tls` port with --tls, \
                      or its site as ws://HOST:PORT";
        ServerFailure::Lost(anyhow!(
            "{}:{} does not answer as a Matchline lobby; {advice}",
            self.host,
            self.port
        ))
    }

    /// Names the folder of the server's tokens. It is the same for its plain, TLS and web ports.
    pub fn identity(&self) -> String {
        let host = if self.host == "127.0.0.1" {
            "localhost".into()
        } else {
            self.host.to_ascii_lowercase().replace([':', '/'], "-")
        };
        let usual_port = match (&self.websocket_url, &self.tls) {
            (Some(_), _) => WEB_PORT,
            (None, Some(_)) => TLS_PORT,
            (None, None) => LOBBY_PORT,
        };
        let lobby_port = self.port.wrapping_sub(usual_port - LOBBY_PORT);
        format!("{host}_{lobby_port}")
    }
}

/// Makes a socket on which nothing is sent fail once its peer is out of reach.
pub fn probe_while_silent(socket: &TcpStream) -> std::io::Result<()> {
    SockRef::from(socket).set_tcp_keepalive(
        &TcpKeepalive::new()
            .with_time(PROBE_AFTER)
            .with_interval(PROBE_EVERY),
    )
}

struct Address<'a> {
    host: &'a str,
    port: u16,
    is_secure: bool,
    websocket_url: Option<String>,
}

impl<'a> Address<'a> {
    /// A site's address, as it is copied from a browser, stands for its `/ws`.
    fn parse(text: &'a str, wants_tls: bool) -> anyhow::Result<Self> {
        let Some((scheme, rest)) = text.split_once("://") else {
            let (host, port) = split_address(text, if wants_tls { TLS_PORT } else { LOBBY_PORT })?;
            return Ok(Self {
                host,
                port,
                is_secure: wants_tls,
                websocket_url: None,
            });
        };
        let is_secure = match scheme.to_ascii_lowercase().as_str() {
            "ws" | "http" => wants_tls,
            "wss" | "https" => true,
            _ => bail!(
                "{text} is no address of a server; write HOST:PORT, ws://HOST:PORT or \
                 wss://HOST:PORT"
            ),
        };
        let rest = rest
            .split('#')
            .next()
            .unwrap_or_default()
            .trim_end_matches('/');
        let site = rest.strip_suffix("/ws").unwrap_or(rest);
        let authority = site.split('/').next().unwrap_or_default();
        let (host, port) = split_address(authority, if is_secure { 443 } else { 80 })?;
        let scheme = if is_secure { "wss" } else { "ws" };
        Ok(Self {
            host,
            port,
            is_secure,
            websocket_url: Some(format!("{scheme}://{site}/ws")),
        })
    }
}

fn split_address(address: &str, default_port: u16) -> anyhow::Result<(&str, u16)> {
    let address = address.trim();
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => (
            host,
            port.parse().with_context(|| {
                format!("{address} has no valid port; write --server HOST:PORT")
            })?,
        ),
        _ => (address, default_port),
    };
    Ok((host.trim_matches(['[', ']']), port))
}

#[cfg(test)]
mod tests {
    use super::{Address, split_address};

    #[test]
    fn a_site_is_reached_at_its_websocket() {
        for (typed, port, url) in [
            ("ws://box:7480", 7480, "ws://box:7480/ws"),
            ("http://box/#/ladder", 80, "ws://box/ws"),
            ("WSS://box/contest/ws", 443, "wss://box/contest/ws"),
        ] {
            let address = Address::parse(typed, false).unwrap();
            assert_eq!(
                (
                    address.host,
                    address.port,
                    address.websocket_url.unwrap().as_str()
                ),
                ("box", port, url)
            );
        }
    }

    #[test]
    fn the_port_may_be_left_out() {
        let split = |address| split_address(address, 7400).ok();
        assert_eq!(split("box"), Some(("box", 7400)));
        assert_eq!(split("box:1"), Some(("box", 1)));
        assert_eq!(
            [split("::1"), split("[::1]"), split("[::1]:7400")],
            [Some(("::1", 7400)); 3]
        );
        assert_eq!(split("box:http"), None);
    }
}
