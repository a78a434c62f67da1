//! The files that the organiser offers.

use std::fs::DirEntry;
use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use tower_http::services::ServeFile;

use super::response::{ApiError, not_found};
use super::sources::{Site, SiteState};
use crate::store::Reader;

const FOLDER: &str = "downloads";

#[derive(Serialize)]
pub struct Download {
    name: String,
    bytes: u64,
}

pub async fn list(site: &Arc<Site>) -> Result<Vec<Download>, ApiError> {
    let folder = site.server.config().data().join(FOLDER);
    let read_folder = move |_: &Reader| {
        let Ok(entries) = folder.read_dir() else {
            return Ok(Vec::new());
        };
        Ok(entries.flatten().filter_map(offered_file).collect())
    };
    let mut files = site.query(read_folder).await?;
    files.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(files)
}

/// `None` unless the entry is a file, and is not hidden.
fn offered_file(entry: DirEntry) -> Option<Download> {
    let name = entry.file_name().into_string().ok()?;
    if name.starts_with('.') {
        return None;
    }
    let metadata = entry.path().metadata().ok()?;
    let bytes = metadata.len();
    metadata.is_file().then_some(Download { name, bytes })
}

/// Serves only the files that are listed, and as attachments, so that none is ever shown as a page
/// of this site.
pub async fn serve(
    State(site): SiteState,
    Path(name): Path<String>,
    request: Request,
) -> Result<impl IntoResponse, ApiError> {
    let files = list(&site).await?;
    if !files.iter().any(|file| file.name == name) {
        return Err(not_found("there is no such file"));
    }
    let path = site.server.config().data().join(FOLDER).join(name);
    let file = ServeFile::new(path).try_call(request).await;
    let headers = [(header::CONTENT_DISPOSITION, "attachment")];
    Ok((headers, file.map_err(anyhow::Error::from)?))
}
