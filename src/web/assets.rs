//! The site's files, which are inside the binary.

use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};

use super::response::not_found;

#[derive(rust_embed::Embed)]
#[folder = "src/web/site"]
pub struct SiteFiles;

pub async fn serve(uri: Uri) -> Response {
    let path = if uri.path() == "/" {
        "index.html"
    } else {
        uri.path().trim_start_matches('/')
    };
    let Some(file) = SiteFiles::get(path) else {
        return not_found("there is no such page or route").into_response();
    };
    let content_type = format!("{}; charset=utf-8", file.metadata.mimetype());
    let headers = [
        (header::CONTENT_TYPE, content_type.as_str()),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, file.data).into_response()
}
