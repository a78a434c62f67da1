//! The read-only site and its API. It has a thread of its own, so no spectator can take a match's turn.

mod answer;
mod api;
mod assets;
mod cache;
mod downloads;
mod overview;
mod sources;
mod standalone;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::routing::get;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::net::{Gate, Listener, turn_away};
use crate::server::Hub;
use sources::{Shared, Site};
pub use standalone::replay_page;

const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const REQUEST_BYTES: usize = 16 << 10;

pub fn serve(listener: Listener, hub: Arc<Hub>) -> anyhow::Result<()> {
    let site = Site::open(hub)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = listener.move_to(&runtime)?;
    std::thread::Builder::new().name("web".into()).spawn(move || runtime.block_on(admit(listener, Arc::new(site))))?;
    Ok(())
}

fn router(site: Arc<Site>) -> Router {
    let always = |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
    Router::new()
        .route("/api/overview", get(overview::once))
        .route("/api/live", get(overview::stream))
        .route("/api/matches", get(api::matches))
        .route("/api/matches/{id}", get(api::one_match))
        .route("/api/matches/{id}/frames", get(api::frames))
        .route("/api/ratings/{game}", get(api::ratings))
        .route("/api/players/{name}", get(api::player))
        .route("/api/tournaments", get(api::tournaments))
        .route("/api/tournaments/{name}", get(api::tournament))
        .route("/healthz", get(api::health))
        .route("/metrics", get(api::metrics))
        .route("/downloads/{name}", get(downloads::serve))
        .fallback(get(assets::serve))
        .layer(always(header::CONTENT_SECURITY_POLICY, POLICY))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .with_state(site)
}

async fn admit(listener: Listener, site: Arc<Site>) {
    let limits = &site.hub.config.limits;
    let (gate, router) = (
        Gate::new("web connections", limits.web_connections, limits.connections_per_address, limits.exempt_loopback),
        router(site.clone()),
    );
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits.handshake).max_buf_size(REQUEST_BYTES);
    loop {
        let (socket, peer) = listener.accept().await;
        match gate.admit(peer.ip()) {
            Err(why) => {
                turn_away(socket, &format!("HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\n\r\n{why}\n"))
            }
            Ok(pass) => {
                // Every connection ends some time, or one that never reads would stay. Browsers open another.
                let connection = http.serve_connection(TokioIo::new(socket), TowerToHyperService::new(router.clone()));
                let connection = tokio::time::timeout(limits.idle, connection);
                tokio::spawn(async move { drop((connection.await, pass)) });
            }
        }
    }
}
