//! Every route of the site. `docs/web.md` and `docs/accounts.md` describe them.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use tower_http::set_header::SetResponseHeaderLayer;

use super::sources::Site;
use super::{
    assets, bots, caller, console, downloads, games, matches, monitoring, overview, players,
    sessions, tournaments, uploads, version_files, websocket,
};

const SECURITY_POLICY: &str = "default-src 'self'; img-src 'self' data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn router(site: Arc<Site>) -> Router {
    let by_default =
        |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    let admitted = from_fn_with_state(site.clone(), caller::admit);
    open_routes()
        .merge(routes_for_the_admitted().route_layer(admitted))
        .fallback(get(assets::serve))
        .layer(from_fn_with_state(site.clone(), caller::identify))
        // Each route that takes a body has a limit of its own.
        .layer(DefaultBodyLimit::disable())
        .layer(by_default(header::CONTENT_SECURITY_POLICY, SECURITY_POLICY))
        .layer(by_default(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .with_state(site)
}

/// What even a private server answers before sign-in. The lobby behind `/ws` guards itself.
fn open_routes() -> Router<Arc<Site>> {
    let session = get(sessions::describe)
        .post(sessions::sign_in)
        .delete(sessions::sign_out);
    Router::new()
        .route("/api/session", session)
        .route("/ws", get(websocket::upgrade))
        .route("/healthz", get(monitoring::health))
        .route(
            "/downloads/matchline-adapter.py",
            get(downloads::python_adapter),
        )
}

fn routes_for_the_admitted() -> Router<Arc<Site>> {
    Router::new()
        .route("/api/me", get(sessions::me))
        .route("/api/overview", get(overview::once))
        .route("/api/live", get(overview::stream))
        .route("/api/hosting", get(overview::hosting))
        .route("/api/games", get(games::list))
        .route("/api/games/{name}", get(games::one_game))
        .route("/api/games/{name}/exhibition", get(games::exhibition))
        .route("/api/games/{name}/viewer", get(games::viewer))
        .route("/api/games/{name}/starter", get(games::starter))
        .route("/api/games/{name}/archive", get(games::archive))
        .route("/api/games/{name}/kit", get(games::kit))
        .route("/api/matches", get(matches::list))
        .route("/api/matches/{id}", get(matches::one_match))
        .route("/api/matches/{id}/frames", get(matches::frames))
        .route(
            "/api/matches/{id}/seats/{player}",
            get(matches::conversation),
        )
        .route("/api/matches/{id}/logs/{player}", get(matches::log))
        .route("/api/matches/{id}/replay", get(matches::replay))
        .route("/api/matches/{id}/recording", get(matches::recording))
        .route("/api/display-names", get(players::display_names))
        .route("/api/ratings/{game}", get(players::ratings))
        .route("/api/players/{name}", get(players::one_player))
        .route("/api/tournaments", get(tournaments::list))
        .route("/api/tournaments/{name}", get(tournaments::one_tournament))
        .route("/api/tournaments/{name}/marks", get(console::marks))
        .route(
            "/api/bots/{game}",
            get(bots::describe).post(uploads::hand_in),
        )
        .route("/api/bots/{game}/preview", post(uploads::preview))
        .route("/api/bots/{game}/try", post(bots::ask_for_try))
        .route("/api/bots/{game}/{version}/restore", post(bots::restore))
        .route(
            "/api/bots/{game}/{version}/archive",
            get(version_files::archive),
        )
        .route(
            "/api/bots/{game}/{version}/file",
            get(version_files::one_file),
        )
        .route(
            "/api/console/orders",
            get(console::order_log).post(console::give_order),
        )
        .route("/api/console/players", get(console::players))
        .route("/api/console/bots", get(console::bots))
        .route("/api/console/workers", get(console::workers))
        .route("/metrics", get(monitoring::metrics))
        .route("/downloads/{name}", get(downloads::serve))
}
