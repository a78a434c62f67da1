//! Reaches the server, plainly or through TLS.

use std::time::Duration;

use anyhow::{Context, anyhow};
use rustls::pki_types::ServerName;
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::address::{Address, LOBBY_PORT, TLS_PORT, WEB_PORT};
use super::failure::ServerFailure;
use super::options::{ServerOptions, TrustOptions};
use crate::running_time::timeout;
use crate::text::printable;
use crate::websocket::{WebSocket, WebSocketError};

const CONNECTING_TIME: Duration = Duration::from_secs(5);

/// The kernel of a frozen server answers keep-alive probes, and a dead network does not.
const KEEPALIVE_AFTER: Duration = Duration::from_secs(2);
const KEEPALIVE_EVERY: Duration = Duration::from_secs(1);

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
        let address = Address::parse(options.server.trim(), options.tls)?;
        Self::to(address, &options.trust)
    }

    /// For the site at an `http://` or `https://` address.
    pub fn to_site(url: &str, trust: &TrustOptions) -> anyhow::Result<Self> {
        Self::to(Address::parse(url, false)?, trust)
    }

    fn to(address: Address<'_>, trust: &TrustOptions) -> anyhow::Result<Self> {
        let tls = if address.is_secure {
            Some(super::tls::connector(trust)?)
        } else {
            None
        };
        Ok(Self {
            host: address.host.into(),
            port: address.port,
            tls,
            websocket_url: address.websocket_url,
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
            let Ok(connected) = connecting.await else {
                return Err(std::io::ErrorKind::TimedOut.into());
            };
            let socket = connected?;
            socket.set_nodelay(true)?;
            std::io::Result::Ok(socket)
        };
        let advice = || {
            format!(
                "no server answers at {host}:{port}; start one with `matchline serve`, or check \
                 --server"
            )
        };
        connect
            .await
            .with_context(advice)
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
    pub async fn handshake(&self, socket: TcpStream) -> Result<Box<dyn Stream>, ServerFailure> {
        let stream = self.tls_handshake(socket).await?;
        let Some(url) = &self.websocket_url else {
            return Ok(stream);
        };
        match WebSocket::request(stream, url).await {
            Ok(websocket) => Ok(Box::new(websocket)),
            Err(WebSocketError::Http(answer)) => {
                let body = String::from_utf8_lossy(answer.body().as_deref().unwrap_or_default());
                let body_start: String = body.trim().chars().take(200).collect();
                let status = answer.status();
                let error = anyhow!("{url} answers {status}: {}", printable(&body_start));
                Err(ServerFailure::Lost(error))
            }
            Err(_) => Err(self.not_a_lobby()),
        }
    }

    /// Makes the handshake of TLS, if it is in use.
    pub async fn tls_handshake(&self, socket: TcpStream) -> Result<Box<dyn Stream>, ServerFailure> {
        let Self { host, port, .. } = self;
        let Some(tls) = &self.tls else {
            return Ok(Box::new(socket));
        };
        let name = ServerName::try_from(host.clone()).context("--server has no valid host name")?;
        let remedy = if self.uses_websocket() {
            "give the port that the server lists as `web`, or its proxy's for HTTPS"
        } else {
            "give the port that the server lists as `tls`"
        };
        let error = match tls.connect(name, socket).await {
            Ok(stream) => return Ok(Box::new(stream)),
            Err(error) => error,
        };
        let Some(tls_error) = error.get_ref().and_then(|inner| inner.downcast_ref()) else {
            return Err(ServerFailure::lost());
        };
        let why = super::tls::explain(tls_error, remedy);
        Err(anyhow!("cannot trust {host}:{port}: {why}").into())
    }

    /// The failure to report when a peer accepts the connection but sends no greeting.
    pub fn not_a_lobby(&self) -> ServerFailure {
        let advice = "give the port that the server lists as `lobby`, its `tls` port with --tls, \
                      or its site as ws://HOST:PORT";
        let Self { host, port, .. } = self;
        ServerFailure::Lost(anyhow!(
            "{host}:{port} does not answer as a Matchline lobby; {advice}"
        ))
    }

    /// The name of the folder that holds this server's tokens. It is the same for the server's
    /// plain, TLS and web ports.
    pub fn token_folder_name(&self) -> String {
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

/// Makes an idle socket fail once its peer is out of reach.
pub fn enable_keepalive(socket: &TcpStream) -> std::io::Result<()> {
    let keepalive = TcpKeepalive::new()
        .with_time(KEEPALIVE_AFTER)
        .with_interval(KEEPALIVE_EVERY);
    SockRef::from(socket).set_tcp_keepalive(&keepalive)
}
