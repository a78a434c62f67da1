//! Reaches the server, plainly or through TLS.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use rustls::pki_types::ServerName;
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::address::Address;
use super::config_folder::{choose_key, token_folder};
use super::failure::ServerFailure;
use super::options::{ServerOptions, TrustOptions};
use super::trust::{KnownCertificate, Trust};
use crate::running_time::timeout;
use crate::text::printable;
use crate::websocket::{WebSocket, WebSocketError};

const CONNECTING_TIME: Duration = Duration::from_secs(5);
/// A lobby greets in plain text if a handshake is slow to reach it, as after a lost packet.
const HANDSHAKE_TRIES: usize = 4;

/// The kernel of a frozen server answers keep-alive probes, and a dead network does not.
const KEEPALIVE_AFTER: Duration = Duration::from_secs(2);
const KEEPALIVE_EVERY: Duration = Duration::from_secs(1);

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

pub struct Dialler {
    host: String,
    port: u16,
    server_key: String,
    encryption: Encryption,
    connector: TlsConnector,
    trust: Trust,
    known_certificate: KnownCertificate,
    /// Present if the lobby is reached through a WebSocket.
    websocket_url: Option<String>,
}

#[derive(Clone, Copy)]
enum Encryption {
    Always,
    BeyondLoopback,
    Never,
}

impl Dialler {
    /// `tell` shows the user that a certificate has been trusted on first use.
    pub fn new(options: &ServerOptions, tell: fn(&str)) -> anyhow::Result<Self> {
        let server = options.server.as_deref().unwrap_or("localhost");
        let address = Address::parse(server.trim(), options.tls)?;
        let encryption = if address.is_secure || options.trust.is_given() {
            Encryption::Always
        } else if options.no_tls {
            Encryption::Never
        } else {
            Encryption::BeyondLoopback
        };
        let default_trust = options
            .linked_certificate
            .map_or(Trust::FirstUse { tell }, Trust::Link);
        Self::to(address, encryption, &options.trust, default_trust)
    }

    /// For the site at an `http://` or `https://` address.
    pub fn to_site(url: &str, trust: &TrustOptions) -> anyhow::Result<Self> {
        let address = Address::parse(url, false)?;
        let encryption = if address.is_secure {
            Encryption::Always
        } else {
            Encryption::Never
        };
        let mut dialler = Self::to(address, encryption, trust, Trust::Remembered)?;
        dialler.known_certificate.is_read_only = true;
        Ok(dialler)
    }

    fn to(
        address: Address<'_>,
        encryption: Encryption,
        given: &TrustOptions,
        default_trust: Trust,
    ) -> anyhow::Result<Self> {
        let trust = match (given.fingerprint, &given.ca) {
            (Some(fingerprint), _) => Trust::Fingerprint(fingerprint),
            (None, Some(_)) => Trust::Authorities,
            (None, None) => default_trust,
        };
        let server_key = choose_key(address.server_keys());
        Ok(Self {
            host: address.host.into(),
            port: address.port,
            known_certificate: KnownCertificate::of(&server_key),
            server_key,
            encryption,
            connector: super::tls::connector(given.ca.as_deref())?,
            trust,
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
            enable_keepalive(&socket)?;
            std::io::Result::Ok(socket)
        };
        let advice = || {
            format!(
                "no server answers at {host}:{port}; check the network, start one with `matchline \
                 serve`, or give another --server"
            )
        };
        connect
            .await
            .with_context(advice)
            .map_err(ServerFailure::Lost)
    }

    fn encrypts(&self, socket: &TcpStream) -> bool {
        match self.encryption {
            Encryption::Always => true,
            Encryption::BeyondLoopback => !socket
                .peer_addr()
                .is_ok_and(|peer| peer.ip().to_canonical().is_loopback()),
            Encryption::Never => false,
        }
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

    /// Makes the handshake of TLS, if it is in use. It may dial again for that.
    pub async fn tls_handshake(&self, socket: TcpStream) -> Result<Box<dyn Stream>, ServerFailure> {
        let Self { host, port, .. } = self;
        if !self.encrypts(&socket) {
            return Ok(Box::new(socket));
        }
        let name = ServerName::try_from(host.clone()).context("--server has no valid host name")?;
        let mut handshake = self.connector.connect(name.clone(), socket).await;
        for _ in 1..HANDSHAKE_TRIES {
            if handshake.as_ref().is_err_and(is_plain_text) {
                let socket = self.connect().await?;
                handshake = self.connector.connect(name.clone(), socket).await;
            }
        }
        let stream = handshake.map_err(|error| self.failed_handshake(&error))?;
        let chain = stream.get_ref().1.peer_certificates().unwrap_or_default();
        self.trust
            .check(chain, &name, &self.known_certificate)
            .with_context(|| format!("cannot trust {host}:{port}"))?;
        Ok(Box::new(stream))
    }

    fn failed_handshake(&self, error: &std::io::Error) -> ServerFailure {
        let Self { host, port, .. } = self;
        match tls_error(error) {
            None => ServerFailure::lost(),
            Some(rustls::Error::InvalidCertificate(why)) => anyhow!(
                "cannot trust {host}:{port}: its certificate is refused ({why}). Give the \
                 --fingerprint that the server prints, or with --ca the authority that signed a \
                 current certificate for this host name"
            )
            .into(),
            // Trying again may help, since a server that is swamped refuses in plain text.
            Some(why) => {
                let mut remedy = String::from(if self.uses_websocket() {
                    "give the port that the server lists as `web`, or its proxy's for HTTPS"
                } else {
                    "give --tls and the port that the server lists as `tls`"
                });
                if let Encryption::BeyondLoopback = self.encryption {
                    remedy += ", or --no-tls to send everything in the clear";
                }
                ServerFailure::Lost(anyhow!(
                    "{host}:{port} does not speak TLS ({why}); {remedy}"
                ))
            }
        }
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

    /// The folder that holds this server's tokens.
    pub fn token_folder(&self) -> anyhow::Result<PathBuf> {
        token_folder(&self.server_key)
    }
}

fn tls_error(error: &std::io::Error) -> Option<&rustls::Error> {
    error.get_ref()?.downcast_ref()
}

fn is_plain_text(error: &std::io::Error) -> bool {
    matches!(tls_error(error), Some(rustls::Error::InvalidMessage(_)))
}

/// Makes an idle socket fail once its peer is out of reach. There are no pings before a greeting,
/// or during a build.
fn enable_keepalive(socket: &TcpStream) -> std::io::Result<()> {
    let keepalive = TcpKeepalive::new()
        .with_time(KEEPALIVE_AFTER)
        .with_interval(KEEPALIVE_EVERY);
    SockRef::from(socket).set_tcp_keepalive(&keepalive)
}
