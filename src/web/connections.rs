//! Accepts the web port's connections, and speaks HTTP or HTTPS on them.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;

use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpStream;
use tokio::time::timeout;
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
    pub uses_tls: bool,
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
                    uses_tls: false,
                    _pass: Arc::new(pass),
                };
                tokio::spawn(serve_connection(socket, peer, router.clone(), site.clone()));
            }
        }
    }
}

/// Does the TLS handshake, if the client begins one.
async fn open(socket: TcpStream, peer: &mut Peer, site: &Site) -> Option<Box<dyn Transport>> {
    let web = &site.server.config().web;
    let socket = Socket::new(socket, peer.address, &web.proxies);
    peer.uses_tls = socket.begins_tls().await;
    if peer.uses_tls {
        Some(Box::new(
            site.server.tls_acceptor().accept(socket).await.ok()?,
        ))
    } else if web.https {
        socket.turn_away(NOT_HTTPS);
        None
    } else {
        Some(Box::new(socket))
    }
}

/// Serves one connection. Errors are ignored, since nothing can be done about a visitor's
/// connection that fails.
async fn serve_connection(socket: TcpStream, mut peer: Peer, router: Router, site: Arc<Site>) {
    let config = site.server.config();
    let patience = config.limits.handshake;
    let Ok(Some(transport)) = timeout(patience, open(socket, &mut peer, &site)).await else {
        return;
    };
    let service = TowerToHyperService::new(Extension(peer).layer(router));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_buf_size(REQUEST_BYTES);
    let connection = http.serve_connection(TokioIo::new(transport), service);
    let mut connection = pin!(connection.with_upgrades());
    // Each connection has a time limit, or one that never reads would stay for ever. Browsers
    // simply open another. A request that is under way, such as an upload, gets as long again.
    if timeout(config.limits.idle, &mut connection).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(config.limits.idle, connection).await;
    }
}
