//! Reads from the API of a server's site.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use axum::body::{Body, to_bytes};
use bytes::Bytes;
use hyper::header::{AUTHORIZATION, HOST, LOCATION};
use hyper::{Request, Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use matchline_protocol::running_time::timeout;
use matchline_protocol::{Dialler, ServerFailure, Stream, TrustOptions, WEB_PORT, printable};
use serde::Deserialize;
use serde::de::DeserializeOwned;

const RESPONSE_TIME: Duration = Duration::from_secs(60);
/// More than any match's journal, as JSON.
const MOST_BYTES: usize = 1 << 30;

pub struct SiteClient {
    pub url: String,
    dialler: Dialler,
    token: Option<String>,
}

#[derive(Deserialize)]
struct ErrorBody {
    error: String,
}

impl SiteClient {
    /// Takes an address as it is copied from a browser, or a bare host.
    pub fn new(typed: &str, trust: &TrustOptions, token: Option<&str>) -> anyhow::Result<Self> {
        let url = site_url(typed, if trust.is_given() { "https" } else { "http" });
        ensure!(
            !trust.is_given() || is_https(&url),
            "{url} has no certificate to check; begin it with https://, or leave out --fingerprint \
             and --ca"
        );
        Ok(Self {
            dialler: Dialler::to_site(&url, trust)?,
            url,
            token: token.map(|token| token.trim().into()),
        })
    }

    /// The token is sent only if the site asks for one, since it may be meant for another server.
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> anyhow::Result<T> {
        let mut response = self.fetch(path, None).await?;
        if response.status() == StatusCode::UNAUTHORIZED {
            let token = self.token.as_deref();
            let token = token.context("that is not public; give your token with --token")?;
            response = self.fetch(path, Some(token)).await?;
        }
        self.read(response, path)
    }

    async fn fetch(&self, path: &str, token: Option<&str>) -> anyhow::Result<Response<Bytes>> {
        let exchange = async {
            let stream = self.connect(token.is_some()).await?;
            request(stream, format!("{}{path}", self.url), token)
                .await
                .with_context(|| self.not_a_site())
        };
        let Ok(response) = timeout(RESPONSE_TIME, exchange).await else {
            bail!(self.not_a_site());
        };
        response
    }

    fn read<T: DeserializeOwned>(
        &self,
        response: Response<Bytes>,
        path: &str,
    ) -> anyhow::Result<T> {
        let location = response.headers().get(LOCATION);
        if let Some(Ok(location)) = location.map(|location| location.to_str())
            && let Some(site) = location.strip_suffix(path)
            && site.contains("://")
        {
            bail!("{} has moved; give --server {}", self.url, printable(site));
        }
        if !response.status().is_success() {
            let body: ErrorBody = serde_json::from_slice(response.body())
                .ok()
                .with_context(|| self.not_a_site())?;
            bail!("{} says: {}", self.url, printable(&body.error));
        }
        serde_json::from_slice(response.body()).with_context(|| self.not_a_site())
    }

    async fn connect(&self, carries_token: bool) -> anyhow::Result<Box<dyn Stream>> {
        let socket = match self.dialler.connect().await {
            Ok(socket) => socket,
            Err(failure) => return Err(failure.into_error().context(self.not_a_site())),
        };
        ensure!(
            !carries_token || is_https(&self.url) || socket.peer_addr()?.ip().is_loopback(),
            "your token would cross the network in the clear; begin the address with https://, and \
             give the server's --fingerprint"
        );
        let stream = self.dialler.tls_handshake(socket).await;
        stream.map_err(ServerFailure::into_error)
    }

    fn not_a_site(&self) -> String {
        format!(
            "{} does not answer as a Matchline site; give the address that you open in a browser, \
             with https:// if it has that",
            self.url
        )
    }
}

fn is_https(url: &str) -> bool {
    url.to_ascii_lowercase().starts_with("https://")
}

async fn request(
    stream: Box<dyn Stream>,
    url: String,
    token: Option<&str>,
) -> anyhow::Result<Response<Bytes>> {
    let url: Uri = url.parse()?;
    let host = url.authority().context("it names no host")?.as_str();
    let mut request = Request::get(url.path()).header(HOST, host);
    if let Some(token) = token {
        request = request.header(AUTHORIZATION, format!("Bearer {token}"));
    }
    let request = request.body(Body::empty())?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let (head, body) = sender.send_request(request).await?.into_parts();
    let body = to_bytes(Body::new(body), MOST_BYTES).await?;
    Ok(Response::from_parts(head, body))
}

fn site_url(typed: &str, default_scheme: &str) -> String {
    let without_page = typed.trim().split('#').next().unwrap_or_default();
    let address = without_page.trim_end_matches('/');
    if address.contains("://") {
        address.into()
    } else if address.contains(':') {
        format!("{default_scheme}://{address}")
    } else {
        format!("{default_scheme}://{address}:{WEB_PORT}")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_is_taken_as_people_give_it() {
        for typed in [
            " box ",
            "box:7480",
            "http://box:7480/",
            "http://box:7480/#/match/3?at=2",
        ] {
            assert_eq!(super::site_url(typed, "http"), "http://box:7480", "{typed}");
        }
    }
}
