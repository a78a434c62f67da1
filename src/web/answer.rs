//! What a JSON route gives back.

use std::fmt::Display;

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde_json::{Value, json};

pub type Answer = Result<Body, Problem>;

/// JSON, ready to send.
#[derive(Clone)]
pub struct Body(pub Bytes);

pub struct Problem(StatusCode, String);

pub fn missing(why: impl Display) -> Problem {
    Problem(StatusCode::NOT_FOUND, why.to_string())
}

pub fn failed() -> Problem {
    Problem(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log says how".into())
}

impl From<Value> for Body {
    fn from(value: Value) -> Self {
        Self(value.to_string().into())
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}"))
    }
}

impl From<PathRejection> for Problem {
    fn from(rejection: PathRejection) -> Self {
        Self(rejection.status(), rejection.body_text())
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Self {
        Self(rejection.status(), rejection.body_text())
    }
}

impl IntoResponse for Body {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")], self.0).into_response()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, Body::from(json!({ "error": self.1 }))).into_response()
    }
}
