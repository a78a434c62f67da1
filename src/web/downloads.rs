//! The files that the organiser offers.

use std::fs::DirEntry;
use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use tower_http::services::ServeFile;

use super::answer::{Problem, missing};
use super::sources::{Shared, Site};

const FOLDER: &str = "downloads";

#[derive(Serialize)]
pub struct File {
    name: String,
    bytes: u64,
}

pub async fn list(site: &Arc<Site>) -> Result<Vec<File>, Problem> {
    let folder = site.server.config().data().join(FOLDER);
    let file = |entry: DirEntry| {
        let name = entry
            .file_name()
            .into_string()
            .ok()
            .filter(|name| !name.starts_with('.'))?;
        Some(File {
            name,
            bytes: entry
                .path()
                .metadata()
                .ok()
                .filter(|metadata| metadata.is_file())?
                .len(),
        })
    };
    let mut files: Vec<_> = site
        .query(move |_| {
            Ok(folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(file)
                .collect())
        })
        .await?;
    files.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(files)
}

/// Only what is listed, and to be saved: never shown as a page of this site.
pub async fn serve(
    State(site): Shared,
    Path(name): Path<String>,
    request: Request,
) -> Result<impl IntoResponse, Problem> {
    list(&site)
        .await?
        .iter()
        .find(|file| file.name == name)
        .ok_or_else(|| missing("there is no such file"))?;
    let file = ServeFile::new(site.server.config().data().join(FOLDER).join(name))
        .try_call(request)
        .await;
    Ok((
        [(header::CONTENT_DISPOSITION, "attachment")],
        file.map_err(anyhow::Error::from)?,
    ))
}
