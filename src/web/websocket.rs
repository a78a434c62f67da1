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

use super::answer::{Problem, missing, refused};
use super::connections::Peer;
use super::sources::{Shared, Site};
use crate::net::Transport;

pub async fn upgrade(
    State(site): Shared,
    Extension(peer): Extension<Peer>,
    request: Request,
) -> Result<impl IntoResponse, Problem> {
    let config = site.server.config();
    if !config.has_websocket() {
        return Err(missing("this server has turned /ws off"));
    }
    let headers = request.headers();
    let asks_for_it = text(headers, "upgrade")
        .is_some_and(|protocol| protocol.eq_ignore_ascii_case("websocket"))
        && text(headers, "sec-websocket-version") == Some("13");
    let Some(key) = text(headers, "sec-websocket-key").filter(|_| asks_for_it) else {
        let advice = "/ws is a WebSocket; a proxy must pass on the Upgrade and Connection headers";
        return Err(refused(StatusCode::BAD_REQUEST, advice));
    };
    if is_from_another_site(headers) {
        let advice =
            "only this site's own pages may open /ws; a proxy must pass on the Host header";
        return Err(refused(StatusCode::FORBIDDEN, advice));
    }
    let address = player_address(headers, peer.address, &config.web.proxies)?;
    let answer = [
        (header::CONNECTION, "upgrade".to_owned()),
        (header::UPGRADE, "websocket".to_owned()),
        (header::SEC_WEBSOCKET_ACCEPT, accept_key(key.as_bytes())),
    ];
    let patience = config.limits.handshake;
    tokio::spawn(tokio::time::timeout(
        patience,
        hand_over(hyper::upgrade::on(request), peer, address, site),
    ));
    Ok((StatusCode::SWITCHING_PROTOCOLS, answer))
}

async fn hand_over(
    upgrade: OnUpgrade,
    _place: Peer,
    address: IpAddr,
    site: Arc<Site>,
) -> anyhow::Result<()> {
    let parts = upgrade
        .await?
        .downcast::<TokioIo<Box<dyn Transport>>>()
        .map_err(|_| anyhow!("no transport"))?;
    let websocket = WebSocket::accepted(parts.io.into_inner(), parts.read_buf.into()).await;
    Ok(site
        .server
        .admit(Box::new(websocket), address.into())
        .await?)
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Any page may open a WebSocket to any address, and its visitor's address would bear the blame.
/// Bots name no origin.
fn is_from_another_site(headers: &HeaderMap) -> bool {
    let origin_host = text(headers, "origin")
        .and_then(|origin| origin.split_once("://"))
        .map(|(_, host)| host);
    let is_own = origin_host
        .zip(text(headers, "host"))
        .is_some_and(|(origin, own)| origin.eq_ignore_ascii_case(own));
    headers.contains_key(header::ORIGIN) && !is_own
}

/// Loopback is exempt from the limits, so a proxy there must not pass its visitors off as local.
fn player_address(
    headers: &HeaderMap,
    peer: IpAddr,
    proxies: &[IpAddr],
) -> Result<IpAddr, Problem> {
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
        return Err(refused(
            StatusCode::FORBIDDEN,
            "the organiser must list this proxy in web.proxies",
        ));
    }
    Ok(peer)
}

/// The last one is the proxy's own word. Those before it are the client's.
fn forwarded_address(headers: &HeaderMap) -> Option<IpAddr> {
    let addresses = headers
        .get_all("x-forwarded-for")
        .iter()
        .next_back()?
        .to_str()
        .ok()?;
    addresses.rsplit(',').next()?.trim().parse().ok()
}
