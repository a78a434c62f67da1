//! The responses of the API: a body that is ready to send, or an error.

use std::error::Error as _;
use std::fmt::Display;

use axum::extract::path::ErrorKind;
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
        let error = match &rejection {
            PathRejection::FailedToDeserializePathParams(failure) => match failure.kind() {
                ErrorKind::DeserializeError { message, .. } | ErrorKind::Message(message) => {
                    message.clone()
                }
                ErrorKind::InvalidUtf8InPathParam { .. } => "the address is not UTF-8".into(),
                _ => "a match or a version is found by its number, which is a whole one".into(),
            },
            _ => rejection.body_text(),
        };
        Self {
            status: rejection.status(),
            error,
        }
    }
}

/// How the standard library's complaints about a number begin.
const NUMBER_ERRORS: [&str; 3] = ["invalid digit", "cannot parse integer", "number too"];

impl From<QueryRejection> for ApiError {
    fn from(rejection: QueryRejection) -> Self {
        let cause = rejection.source().map(ToString::to_string);
        let cause = cause.unwrap_or_default();
        let error = match cause.split_once(": ") {
            Some((key, why)) if NUMBER_ERRORS.iter().any(|it| why.starts_with(it)) => {
                format!("{key} must be a whole number, from 0 up")
            }
            Some((key, why)) if why.contains("`true` or `false`") => {
                format!("{key} must be true or false")
            }
            _ => cause,
        };
        Self {
            status: rejection.status(),
            error,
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
