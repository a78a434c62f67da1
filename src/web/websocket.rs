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

use super::connections::Peer;
use super::response::{ApiError, not_found, refused};
use super::sources::{Site, SiteState};
use crate::net::Transport;

pub async fn upgrade(
    State(site): SiteState,
    Extension(peer): Extension<Peer>,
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
    if is_from_another_site(headers) {
        let advice =
            "only this site's own pages may open /ws; a proxy must pass on the Host header";
        return Err(refused(StatusCode::FORBIDDEN, advice));
    }
    let address = player_address(headers, peer.address, &config.web.proxies)?;
    let accepted = [
        (header::CONNECTION, "upgrade".to_owned()),
        (header::UPGRADE, "websocket".to_owned()),
        (header::SEC_WEBSOCKET_ACCEPT, accept_key(key.as_bytes())),
    ];
    let handing_over = hand_over(hyper::upgrade::on(request), peer, address, site.clone());
    tokio::spawn(timeout(config.limits.handshake, handing_over));
    Ok((StatusCode::SWITCHING_PROTOCOLS, accepted))
}

/// Passes the connection to the server. Until then, `_peer` keeps it counted as a web connection.
async fn hand_over(
    upgrade: OnUpgrade,
    _peer: Peer,
    address: IpAddr,
    site: Arc<Site>,
) -> anyhow::Result<()> {
    let parts = upgrade
        .await?
        .downcast::<TokioIo<Box<dyn Transport>>>()
        .map_err(|_| anyhow!("no transport"))?;
    let websocket = WebSocket::accepted(parts.io.into_inner(), parts.read_buf.into()).await;
    let admitted = site.server.admit(Box::new(websocket), address.into());
    Ok(admitted.await?)
}

fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// A browser lets any page open a WebSocket to any address, and the visitor would be blamed for
/// what that page does. Bots send no `Origin`, so they pass.
fn is_from_another_site(headers: &HeaderMap) -> bool {
    let origin_host = header_text(headers, "origin")
        .and_then(|origin| origin.split_once("://"))
        .map(|(_, host)| host);
    let is_own = origin_host
        .zip(header_text(headers, "host"))
        .is_some_and(|(origin, own)| origin.eq_ignore_ascii_case(own));
    headers.contains_key(header::ORIGIN) && !is_own
}

/// Loopback is exempt from the limits, so a proxy there must not pass its visitors off as local.
fn player_address(
    headers: &HeaderMap,
    peer: IpAddr,
    proxies: &[IpAddr],
) -> Result<IpAddr, ApiError> {
    let is_forwarded = ["x-forwarded-for", "forwarded", "x-real-ip"]
        .iter()
        .any(|&name| headers.contains_key(name));
    if !is_forwarded {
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
