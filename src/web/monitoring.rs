//! `/healthz` and `/metrics`.

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;

use super::response::{ApiError, Body};
use super::sources::SiteState;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn health(State(site): SiteState) -> (StatusCode, String) {
    match site.server.trouble() {
        None => (StatusCode::OK, "ok\n".into()),
        Some(trouble) => (StatusCode::SERVICE_UNAVAILABLE, trouble + "\n"),
    }
}

pub async fn metrics(State(site): SiteState) -> Result<impl IntoResponse, ApiError> {
    let work = async { Ok(Body(site.server.metrics().into())) };
    let Body(text) = site.cache.short_lived("metrics".into(), work).await?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
}
