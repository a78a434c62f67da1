//! The files that the site offers: the Python adapter, and what the organiser has put there.

use std::fs::DirEntry;
use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use tower_http::services::ServeFile;

use super::response::{ApiError, attachment, not_found};
use super::sources::{Site, SiteState};
use crate::store::Reader;

const FOLDER: &str = "downloads";
pub const PYTHON_ADAPTER_NAME: &str = "matchline-adapter.py";
pub const PYTHON_ADAPTER: &str = include_str!("../../python-adapter/matchline-adapter.py");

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
    let mut files: Vec<Download> = site.query(read_folder).await?;
    files.push(Download {
        name: PYTHON_ADAPTER_NAME.into(),
        bytes: PYTHON_ADAPTER.len() as u64,
    });
    files.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(files)
}

/// `None` unless the entry is a file, and is not hidden. The server's own Python adapter takes the
/// place of any other, since it is the one that fits the server.
fn offered_file(entry: DirEntry) -> Option<Download> {
    let name = entry.file_name().into_string().ok()?;
    if name.starts_with('.') || name == PYTHON_ADAPTER_NAME {
        return None;
    }
    let metadata = entry.path().metadata().ok()?;
    let bytes = metadata.len();
    metadata.is_file().then_some(Download { name, bytes })
}

pub async fn python_adapter() -> impl IntoResponse {
    let headers = attachment("text/x-python; charset=utf-8", PYTHON_ADAPTER_NAME);
    (headers, PYTHON_ADAPTER)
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
