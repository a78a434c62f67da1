//! The files of a version, for its author and for staff.

use std::io::{Read, Seek};

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::IntoResponse;
use futures::StreamExt;
use matchline_bot_process::bundle;
use matchline_protocol::quote;
use serde::{Deserialize, Serialize};
use tokio_util::io::ReaderStream;

use super::bots::Whose;
use super::caller::Caller;
use super::request::{PathResult, QueryResult};
use super::response::{ApiError, ApiResult, attachment, json, not_found};
use super::sources::{Site, SiteState};
use crate::access::Viewer;
use crate::hosting::{Version, VersionKey};
use crate::upload::to_zip;

const MOST_SHOWN_BYTES: u64 = 256 << 10;

#[derive(Deserialize)]
pub struct WhichFile {
    path: String,
}

#[derive(Serialize)]
struct FileStart {
    text: String,
    /// Whether the file goes on.
    is_cut: bool,
}

fn find(
    site: &Site,
    caller: &Caller,
    viewer: &Viewer,
    path: PathResult<(String, u32)>,
    whose: QueryResult<Whose>,
) -> Result<Version, ApiError> {
    let name = whose?.0.player(caller, viewer)?;
    let Path((game, number)) = path?;
    let game = site.served(&game)?.name.into();
    let missing = format!("{name}'s {game} bot has no version {number}");
    let version = site.server.version(&VersionKey { game, name, number });
    let version = version.ok_or_else(|| not_found(missing))?;
    version.ensure_files().map_err(not_found)?;
    Ok(version)
}

pub async fn archive(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    viewer: Viewer,
    path: PathResult<(String, u32)>,
    whose: QueryResult<Whose>,
) -> Result<impl IntoResponse, ApiError> {
    let version = find(&site, &caller, &viewer, path, whose)?;
    let transfer = site.transfers.begin(&caller.signed_in()?.name)?;
    let stem = format!("{}-{}-{}", version.name, version.game, version.number);
    let headers = attachment("application/zip", &format!("{stem}.zip"));
    let data_folder = site.server.config().data().to_owned();
    let packing = site.long_query(move |reader| {
        let mut file = tempfile::tempfile_in(data_folder)?;
        to_zip(reader.archive(&version.sha256)?, &stem, &mut file)?;
        file.rewind()?;
        Ok((file, transfer))
    });
    let (file, transfer) = packing.await?;
    let chunks = ReaderStream::new(tokio::fs::File::from_std(file)).inspect(move |_| {
        let _counts_until_the_end = &transfer;
    });
    Ok((headers, axum::body::Body::from_stream(chunks)))
}

pub async fn one_file(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    viewer: Viewer,
    path: PathResult<(String, u32)>,
    whose: QueryResult<Whose>,
    which: QueryResult<WhichFile>,
) -> ApiResult {
    let version = find(&site, &caller, &viewer, path, whose)?;
    let _transfer = site.transfers.begin(&caller.signed_in()?.name)?;
    let Query(WhichFile { path }) = which?;
    let missing = format!("{} has no file {}", version.title(), quote(&path));
    let reading = site.long_query(move |reader| {
        let mut found = None;
        bundle::for_each_entry(reader.archive(&version.sha256)?, |entry| {
            if entry.path.to_string_lossy() == path {
                let start = found.insert(Vec::new());
                entry
                    .contents
                    .take(MOST_SHOWN_BYTES + 1)
                    .read_to_end(start)?;
            }
            Ok(())
        })?;
        Ok(found)
    });
    let start = reading.await?.ok_or_else(|| not_found(missing))?;
    Ok(json(&FileStart {
        text: String::from_utf8_lossy(&start).into_owned(),
        is_cut: start.len() as u64 > MOST_SHOWN_BYTES,
    }))
}
