//! The parts of a request that several routes read. A route takes each as a `Result`, so that a bad
//! one is answered in the API's own format.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::response::{ApiError, refused};

const DEFAULT_LIMIT: u64 = 50;
const MOST_LIMIT: u64 = 1000;

pub type PathResult<T> = Result<Path<T>, PathRejection>;
pub type QueryResult<T> = Result<Query<T>, QueryRejection>;
pub type PagingResult = QueryResult<Paging>;

/// Which part of a list is wanted. Each route reads only the fields that apply to it.
#[derive(Deserialize)]
pub struct Paging {
    limit: Option<u64>,
    #[serde(default)]
    pub from: usize,
    pub before: Option<u64>,
    #[serde(default)]
    pub live: bool,
    /// Whether `from` may be older than the frames that a live match keeps.
    #[serde(default)]
    pub earlier: bool,
    pub season: Option<u64>,
}

impl Paging {
    pub fn limit(&self) -> u64 {
        self.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MOST_LIMIT)
    }
}

pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

pub async fn read_json<T: DeserializeOwned>(
    body: axum::body::Body,
    most_bytes: usize,
) -> Result<T, ApiError> {
    let bytes = axum::body::to_bytes(body, most_bytes).await.map_err(|_| {
        let why = format!(
            "the request was cut short, or has over {} KiB",
            most_bytes >> 10
        );
        refused(StatusCode::PAYLOAD_TOO_LARGE, &why)
    })?;
    serde_json::from_slice(&bytes).map_err(|why| {
        let text = why.to_string();
        let place = format!(" at line {} column {}", why.line(), why.column());
        // A bad value was typed into a form, whose user knows of no lines.
        let text = match text.strip_suffix(&place) {
            Some(cause) if why.is_data() => cause.to_owned(),
            _ => format!("the request is not JSON: {text}"),
        };
        refused(StatusCode::BAD_REQUEST, &text)
    })
}
