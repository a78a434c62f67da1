//! The responses of the API: a body that is ready to send, or an error.

use std::fmt::Display;

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde::Serialize;

use crate::access::{Forbidden, Sealed};
use crate::catalogue::UnknownGame;
use crate::runner::NoSuchSeat;
use crate::server::TooManyUploads;
use crate::store::{BadFilter, NoSuchSeason, ReplayNotKept};

pub type ApiResult = Result<Body, ApiError>;

/// The bytes of a response. As a route's result they are sent as JSON.
#[derive(Clone)]
pub struct Body(pub Bytes);

#[derive(Serialize)]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    error: String,
}

pub fn json(value: &impl Serialize) -> Body {
    let bytes = serde_json::to_vec(value).expect("the API's types have only strings for keys");
    Body(bytes.into())
}

pub fn not_found(why: impl Display) -> ApiError {
    ApiError {
        status: StatusCode::NOT_FOUND,
        error: why.to_string(),
    }
}

pub fn refused(status: StatusCode, why: &str) -> ApiError {
    ApiError {
        status,
        error: why.into(),
    }
}

pub fn internal_error() -> ApiError {
    ApiError {
        status: StatusCode::INTERNAL_SERVER_ERROR,
        error: "the server failed; its log says how".into(),
    }
}

/// For an error that says what is wrong with the request, unless it is of a kind that says more.
pub fn bad_request(error: anyhow::Error) -> ApiError {
    ApiError::of_kind(error, StatusCode::BAD_REQUEST)
}

/// The headers that make a browser save a response. The name must need no escaping.
pub fn attachment(content_type: &str, file_name: &str) -> [(HeaderName, String); 3] {
    [
        (header::CONTENT_TYPE, content_type.into()),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename=\"{file_name}\""),
        ),
        (header::CACHE_CONTROL, "no-store".into()),
    ]
}

impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        Self::of_kind(error, StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl From<Forbidden> for ApiError {
    fn from(error: Forbidden) -> Self {
        anyhow::Error::from(error).into()
    }
}

impl ApiError {
    fn of_kind(error: anyhow::Error, usual_status: StatusCode) -> Self {
        let is_missing = error.is::<ReplayNotKept>()
            || error.is::<NoSuchSeason>()
            || error.is::<UnknownGame>()
            || error.is::<NoSuchSeat>()
            || error.is::<Sealed>();
        let status = if is_missing {
            StatusCode::NOT_FOUND
        } else if error.is::<BadFilter>() {
            StatusCode::BAD_REQUEST
        } else if error.is::<TooManyUploads>() {
            StatusCode::TOO_MANY_REQUESTS
        } else {
            match error.downcast_ref() {
                Some(Forbidden {
                    is_signed_in: true, ..
                }) => StatusCode::FORBIDDEN,
                Some(Forbidden { .. }) => StatusCode::UNAUTHORIZED,
                None => usual_status,
            }
        };
        Self {
            status,
            error: format!("{error:#}"),
        }
    }
}

impl From<PathRejection> for ApiError {
    fn from(rejection: PathRejection) -> Self {
        Self {
            status: rejection.status(),
            error: rejection.body_text(),
        }
    }
}

impl From<QueryRejection> for ApiError {
    fn from(rejection: QueryRejection) -> Self {
        let text = rejection.body_text();
        let cause = text.trim_start_matches("Failed to deserialize query string: ");
        Self {
            status: rejection.status(),
            error: cause.into(),
        }
    }
}

impl IntoResponse for Body {
    fn into_response(self) -> Response {
        let headers = [
            (header::CONTENT_TYPE, "application/json"),
            (header::CACHE_CONTROL, "no-store"),
        ];
        (headers, self.0).into_response()
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let is_unknown = self.status == StatusCode::UNAUTHORIZED;
        let challenge = is_unknown.then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status, challenge, json(&self)).into_response()
    }
}
