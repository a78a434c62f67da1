//! The site and its API. They run on a thread of their own, so that no spectator can delay a match.

mod archive;
mod assets;
mod cache;
mod connections;
mod downloads;
mod games;
mod markdown;
mod matches;
mod monitoring;
mod overview;
mod players;
mod request;
mod response;
mod sources;
mod standalone;
mod tournaments;
mod websocket;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::routing::get;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::net::Listener;
use crate::server::ServerHandle;
use sources::Site;
pub use standalone::replay_page;

const SECURITY_POLICY: &str = "default-src 'self'; img-src 'self' data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn serve(listener: Listener, server: ServerHandle) -> anyhow::Result<()> {
    let site = Arc::new(Site::open(server)?);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let listener = listener.move_to(&runtime)?;
    let accept = connections::accept(listener, router(site.clone()), site);
    std::thread::Builder::new()
        .name("web".into())
        .spawn(move || runtime.block_on(accept))?;
    Ok(())
}

fn router(site: Arc<Site>) -> Router {
    let by_default =
        |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    Router::new()
        .route("/api/overview", get(overview::once))
        .route("/api/live", get(overview::stream))
        .route("/api/hosting", get(overview::hosting))
        .route("/api/games", get(games::list))
        .route("/api/games/{name}", get(games::one_game))
        .route("/api/games/{name}/viewer", get(games::viewer))
        .route("/api/games/{name}/starter", get(games::starter))
        .route("/api/games/{name}/archive", get(games::archive))
        .route("/api/matches", get(matches::list))
        .route("/api/matches/{id}", get(matches::one_match))
        .route("/api/matches/{id}/frames", get(matches::frames))
        .route(
            "/api/matches/{id}/seats/{player}",
            get(matches::conversation),
        )
        .route("/api/matches/{id}/recording", get(matches::recording))
        .route("/api/display-names", get(players::display_names))
        .route("/api/ratings/{game}", get(players::ratings))
        .route("/api/players/{name}", get(players::one_player))
        .route("/api/tournaments", get(tournaments::list))
        .route("/api/tournaments/{name}", get(tournaments::one_tournament))
        .route("/ws", get(websocket::upgrade))
        .route("/healthz", get(monitoring::health))
        .route("/metrics", get(monitoring::metrics))
        .route("/downloads/{name}", get(downloads::serve))
        .fallback(get(assets::serve))
        .layer(by_default(header::CONTENT_SECURITY_POLICY, SECURITY_POLICY))
        .layer(by_default(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .with_state(site)
}
