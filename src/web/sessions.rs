//! Signing a browser in and out.

use axum::Extension;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use cookie::{Cookie, SameSite};
use serde::{Deserialize, Serialize};

use super::caller::Caller;
use super::request::read_json;
use super::response::{ApiError, ApiResult, json, refused};
use super::sources::SiteState;
use crate::access::Identity;
use crate::secret::Credential;
use crate::server::SESSION_LIFETIME;

const MOST_REQUEST_BYTES: usize = 4096;

#[derive(Serialize)]
struct SessionState {
    account: Option<Identity>,
    private: bool,
    may_sign_in: bool,
    hosts_bots: bool,
}

#[derive(Deserialize)]
struct SignInRequest {
    /// A token, or the last part of a link.
    secret: String,
}

pub async fn me(Extension(caller): Extension<Caller>) -> ApiResult {
    Ok(json(caller.signed_in()?))
}

pub async fn describe(State(site): SiteState, Extension(caller): Extension<Caller>) -> ApiResult {
    let config = site.server.config();
    Ok(json(&SessionState {
        account: caller.identity,
        private: config.accounts.private,
        may_sign_in: caller.may_sign_in,
        hosts_bots: config.hosting.slots.is_some(),
    }))
}

pub async fn sign_in(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    body: axum::body::Body,
) -> Result<impl IntoResponse, ApiError> {
    if !caller.may_sign_in {
        let advice = "others on the network could read this connection; open the site with \
                      https://, and sign in there";
        return Err(refused(StatusCode::FORBIDDEN, advice));
    }
    let SignInRequest { secret } = read_json(body, MOST_REQUEST_BYTES).await?;
    let Some((identity, session)) = site.server.sign_in(&secret).await else {
        let advice = "that link or token does not work: it is mistyped, used up, too old or \
                      replaced; ask the organiser for a new one";
        return Err(refused(StatusCode::UNAUTHORIZED, advice));
    };
    if let Some(Credential::Session(earlier)) = caller.credential {
        site.server.sign_out(earlier).await;
    }
    let cookie = cookie(&caller, session, SESSION_LIFETIME.as_secs());
    Ok(([(header::SET_COOKIE, cookie)], json(&identity)))
}

pub async fn sign_out(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
) -> impl IntoResponse {
    if let Some(Credential::Session(session)) = caller.credential {
        site.server.sign_out(session).await;
    }
    let cookie = cookie(&caller, String::new(), 0);
    ([(header::SET_COOKIE, cookie)], json(&serde_json::json!({})))
}

fn cookie(caller: &Caller, secret: String, seconds: u64) -> String {
    Cookie::build((&caller.cookie_name, secret))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Strict)
        .secure(caller.uses_https)
        .max_age(cookie::time::Duration::seconds(seconds as i64))
        .to_string()
}
