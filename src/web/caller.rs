//! Finds out who sends each request, and refuses those that another site has had a browser send.

use std::net::IpAddr;
use std::sync::{Arc, LazyLock};

use axum::Extension;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use cookie::Cookie;

use super::connections::Peer;
use super::request::header_text;
use super::response::{ApiError, internal_error, refused};
use super::sources::{Site, SiteState};
use crate::access::{Identity, Viewer};
use crate::secret::{Credential, hash};
use crate::server::organiser::Author;

/// With this header, the caller is shown only what a visitor would be, as suits a projector.
const PUBLIC_VIEW: &str = "matchline-public-view";

#[derive(Clone)]
pub struct Caller {
    /// Present only if it is valid.
    pub credential: Option<Credential>,
    pub identity: Option<Identity>,
    /// Whether a browser's secrets are safe on their way here.
    pub may_sign_in: bool,
    pub uses_https: bool,
    /// Cookies are not kept apart by port, so each port has a name of its own.
    pub cookie_name: String,
    /// The address at which the site was opened, unless that is the caller's own machine.
    pub site: Option<String>,
}

impl Caller {
    pub fn signed_in(&self) -> Result<&Identity, ApiError> {
        let advice = "sign in first, or send your token as `Authorization: Bearer TOKEN`";
        let identity = self.identity.as_ref();
        identity.ok_or_else(|| refused(StatusCode::UNAUTHORIZED, advice))
    }

    pub fn author(&self) -> Result<Author, ApiError> {
        Ok(Author::Account {
            identity: self.signed_in()?.clone(),
            site: self.site.clone(),
        })
    }
}

/// Runs before every route.
pub async fn identify(
    State(site): SiteState,
    Extension(peer): Extension<Peer>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let headers = request.headers();
    let is_proxy = site.server.config().web.proxies.contains(&peer.address);
    let host: Option<Authority> = header_text(headers, "host").and_then(|it| it.parse().ok());
    let is_local_host =
        !headers.contains_key(header::HOST) || host.as_ref().is_some_and(is_this_machine);
    if peer.address.is_loopback() && !is_proxy && !is_local_host {
        let advice = "on this machine, open the site as localhost; a proxy must be listed in \
                      web.proxies";
        return Err(refused(StatusCode::FORBIDDEN, advice));
    }
    let may_act = !request.method().is_safe() || headers.contains_key(header::UPGRADE);
    if may_act && is_from_another_site(headers) {
        let advice = "only this site's own pages may do that; a proxy must pass on the Host header";
        return Err(refused(StatusCode::FORBIDDEN, advice));
    }
    let proxy_scheme = header_text(headers, "x-forwarded-proto").filter(|_| is_proxy);
    let port = host.as_ref().and_then(Authority::port_u16).unwrap_or(0);
    let scheme = if proxy_scheme == Some("http") {
        "http"
    } else {
        "https"
    };
    let mut caller = Caller {
        credential: None,
        identity: None,
        may_sign_in: peer.uses_tls
            || is_proxy
            || (peer.address.is_loopback() && !is_forwarded(headers)),
        uses_https: peer.uses_tls || proxy_scheme == Some("https"),
        cookie_name: format!("matchline-{port}"),
        site: host
            .filter(|_| !is_local_host)
            .map(|host| format!("{scheme}://{host}")),
    };
    if let Some(credential) = bearer(headers).or_else(|| session(headers, &caller)) {
        caller.identity = site.server.identify(credential);
        caller.credential = caller.identity.as_ref().map(|_| credential);
        if let (Credential::Token(_), None) = (credential, &caller.identity) {
            let advice = "that is no token of this server's, or its account is banned; ask the \
                          organiser for a new one";
            return Err(refused(StatusCode::UNAUTHORIZED, advice));
        }
    }
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

/// Runs before each route that a private server keeps from visitors.
pub async fn admit(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    if site.server.config().accounts.private {
        caller.signed_in()?;
    }
    Ok(next.run(request).await)
}

impl FromRequestParts<Arc<Site>> for Viewer {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self, ApiError> {
        let caller: &Caller = parts.extensions.get().ok_or_else(internal_error)?;
        let is_public_view = parts.headers.contains_key(PUBLIC_VIEW);
        Ok(site
            .server
            .viewer(caller.identity.clone().filter(|_| !is_public_view)))
    }
}

pub fn is_forwarded(headers: &HeaderMap) -> bool {
    let names = ["x-forwarded-for", "forwarded", "x-real-ip"];
    names.iter().any(|&name| headers.contains_key(name))
}

/// Another site can make its own name resolve to this machine, and would then count as this site.
fn is_this_machine(host: &Authority) -> bool {
    static OWN_NAME: LazyLock<String> = LazyLock::new(|| {
        gethostname::gethostname()
            .to_string_lossy()
            .to_ascii_lowercase()
    });
    let name = host.host().trim_end_matches('.').to_ascii_lowercase();
    match name.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => name == "localhost" || name.ends_with(".localhost") || name == *OWN_NAME,
    }
}

/// A browser lets any page post to any address, or open a WebSocket there. Programs send neither
/// of these headers, so they pass.
fn is_from_another_site(headers: &HeaderMap) -> bool {
    let origin_host = header_text(headers, "origin")
        .and_then(|origin| origin.split_once("://"))
        .map(|(_, host)| host);
    let is_own = origin_host
        .zip(header_text(headers, "host"))
        .is_some_and(|(origin, own)| origin.eq_ignore_ascii_case(own));
    (headers.contains_key(header::ORIGIN) && !is_own)
        || matches!(
            header_text(headers, "sec-fetch-site"),
            Some("cross-site" | "same-site")
        )
}

/// Other schemes may be a proxy's own.
fn bearer(headers: &HeaderMap) -> Option<Credential> {
    let (scheme, token) = header_text(headers, "authorization")?.split_once(' ')?;
    let is_bearer = scheme.eq_ignore_ascii_case("bearer");
    is_bearer.then(|| Credential::Token(hash(token.trim())))
}

fn session(headers: &HeaderMap, caller: &Caller) -> Option<Credential> {
    let texts = headers.get_all(header::COOKIE).iter();
    let texts = texts.map(|text| String::from_utf8_lossy(text.as_bytes()));
    let mut cookies = texts.flat_map(Cookie::split_parse).flatten();
    let cookie = cookies.find(|cookie| cookie.name() == caller.cookie_name)?;
    caller
        .may_sign_in
        .then(|| Credential::Session(hash(cookie.value())))
}
