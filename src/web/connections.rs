//! Accepts the web port's connections, and speaks HTTP or HTTPS on them.

use std::net::IpAddr;
use std::sync::Arc;

use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::server::TlsStream;
use tower_layer::Layer;

use super::sources::Site;
use crate::net::{Gate, Listener, Pass, Socket, Transport, turn_away};

const REQUEST_BYTES: usize = 16 << 10;
const NOT_HTTPS: &str = "HTTP/1.1 400 Bad Request\r\n\
    content-type: text/plain\r\nconnection: close\r\n\r\n\
    This site speaks HTTPS. Begin its address with https://, or with wss:// for the adapter.\n";

/// Who is at the other end of a request's connection.
#[derive(Clone)]
pub struct Peer {
    pub address: IpAddr,
    /// The connection counts against the limits until the last clone of this is dropped.
    _pass: Arc<Pass>,
}

pub async fn accept(listener: Listener, router: Router, site: Arc<Site>) {
    let config = site.server.config();
    let limits = &config.limits;
    let gate = Gate::new(
        "web connections",
        limits.web_connections,
        limits.connections_per_address,
        limits.exempt_loopback,
    );
    loop {
        let (socket, peer) = listener.accept().await;
        match gate.admit(peer.ip().into()) {
            Err(_) if config.web.https => turn_away(socket, ""),
            Err(why) => turn_away(
                socket,
                &format!("HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\n\r\n{why}\n"),
            ),
            Ok(pass) => {
                let peer = Peer {
                    address: peer.ip().to_canonical(),
                    _pass: Arc::new(pass),
                };
                // Each connection has a time limit, or one that never reads would stay for ever.
                // Browsers simply open another.
                let serving = serve_connection(socket, peer, router.clone(), site.clone());
                tokio::spawn(timeout(limits.idle, serving));
            }
        }
    }
}

/// Does the TLS handshake. A plain HTTP request, which begins with its method in capitals, is told
/// to use HTTPS.
async fn accept_tls(socket: TcpStream, peer: IpAddr, site: &Site) -> Option<TlsStream<Socket>> {
    let mut first = [0];
    socket.peek(&mut first).await.ok()?;
    if first[0].is_ascii_uppercase() {
        turn_away(socket, NOT_HTTPS);
        return None;
    }
    let socket = Socket::new(socket, peer, &site.server.config().web.proxies);
    site.server.tls_acceptor().accept(socket).await.ok()
}

/// Serves one connection. Errors are ignored, since nothing can be done about a visitor's
/// connection that fails.
async fn serve_connection(socket: TcpStream, peer: Peer, router: Router, site: Arc<Site>) {
    let config = site.server.config();
    let patience = config.limits.handshake;
    let transport: Box<dyn Transport> = if config.web.https {
        let Ok(Some(stream)) = timeout(patience, accept_tls(socket, peer.address, &site)).await
        else {
            return;
        };
        Box::new(stream)
    } else {
        Box::new(Socket::new(socket, peer.address, &config.web.proxies))
    };
    let service = TowerToHyperService::new(Extension(peer).layer(router));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_buf_size(REQUEST_BYTES);
    let _ = http
        .serve_connection(TokioIo::new(transport), service)
        .with_upgrades()
        .await;
}
