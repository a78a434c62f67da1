//! `/ws`: the lobby, for browsers and for bots behind an HTTP proxy.

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::anyhow;
use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use matchline_protocol::{WebSocket, accept_key};
use tokio::time::timeout;

use super::caller::{Caller, is_forwarded};
use super::connections::Peer;
use super::request::header_text;
use super::response::{ApiError, not_found, refused};
use super::sources::{Site, SiteState};
use crate::net::Transport;
use crate::secret::Credential;

pub async fn upgrade(
    State(site): SiteState,
    Extension(peer): Extension<Peer>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Result<impl IntoResponse, ApiError> {
    let config = site.server.config();
    if !config.has_websocket() {
        return Err(not_found("this server has turned /ws off"));
    }
    let headers = request.headers();
    let asks_for_websocket = header_text(headers, "upgrade")
        .is_some_and(|protocol| protocol.eq_ignore_ascii_case("websocket"))
        && header_text(headers, "sec-websocket-version") == Some("13");
    let Some(key) = header_text(headers, "sec-websocket-key").filter(|_| asks_for_websocket) else {
        let advice = "/ws is a WebSocket; a proxy must pass on the Upgrade and Connection headers";
        return Err(refused(StatusCode::BAD_REQUEST, advice));
    };
    let address = player_address(headers, peer.address, &config.web.proxies)?;
    let accepted = [
        (header::CONNECTION, "upgrade".to_owned()),
        (header::UPGRADE, "websocket".to_owned()),
        (header::SEC_WEBSOCKET_ACCEPT, accept_key(key.as_bytes())),
    ];
    let upgrade = hyper::upgrade::on(request);
    let handing_over = hand_over(upgrade, peer, address, caller.credential, site.clone());
    tokio::spawn(timeout(config.limits.handshake, handing_over));
    Ok((StatusCode::SWITCHING_PROTOCOLS, accepted))
}

/// Passes the connection to the server. Until then, `_peer` keeps it counted as a web connection.
async fn hand_over(
    upgrade: OnUpgrade,
    _peer: Peer,
    address: IpAddr,
    credential: Option<Credential>,
    site: Arc<Site>,
) -> anyhow::Result<()> {
    let parts = upgrade
        .await?
        .downcast::<TokioIo<Box<dyn Transport>>>()
        .map_err(|_| anyhow!("no transport"))?;
    let websocket = WebSocket::accepted(parts.io.into_inner(), parts.read_buf.into()).await;
    let admitted = site
        .server
        .admit(Box::new(websocket), address.into(), credential);
    Ok(admitted.await?)
}

/// Loopback is exempt from the limits, so a proxy there must not pass its visitors off as local.
fn player_address(
    headers: &HeaderMap,
    peer: IpAddr,
    proxies: &[IpAddr],
) -> Result<IpAddr, ApiError> {
    if !is_forwarded(headers) {
        return Ok(peer);
    }
    if proxies.contains(&peer) {
        let advice =
            "the proxy must give the visitor's address in X-Forwarded-For; tell the organiser";
        return forwarded_address(headers).ok_or_else(|| refused(StatusCode::FORBIDDEN, advice));
    }
    if peer.is_loopback() {
        let advice = "the organiser must list this proxy in web.proxies";
        return Err(refused(StatusCode::FORBIDDEN, advice));
    }
    Ok(peer)
}

/// Only the last address was added by the proxy. Those before it come from the client, and cannot
/// be trusted.
fn forwarded_address(headers: &HeaderMap) -> Option<IpAddr> {
    let last_header = headers.get_all("x-forwarded-for").iter().next_back()?;
    let addresses = last_header.to_str().ok()?;
    addresses.rsplit(',').next()?.trim().parse().ok()
}
