//! The site's files, which are inside the binary.

use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};

use super::answer::missing;

#[derive(rust_embed::Embed)]
#[folder = "src/web/site"]
pub struct Assets;

pub async fn serve(uri: Uri) -> Response {
    let path = if uri.path() == "/" {
        "index.html"
    } else {
        uri.path().trim_start_matches('/')
    };
    match Assets::get(path) {
        Some(file) => {
            let kind = format!("{}; charset=utf-8", file.metadata.mimetype());
            (
                [
                    (header::CONTENT_TYPE, kind.as_str()),
                    (header::CACHE_CONTROL, "no-cache"),
                ],
                file.data,
            )
                .into_response()
        }
        None => missing("there is no such page or route").into_response(),
    }
}
