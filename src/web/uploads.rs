//! Takes a bot in over HTTP: as a zip file, or as the files of a form.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Extension;
use axum::body::BodyDataStream;
use axum::extract::{FromRequest, Multipart, Query, Request, State};
use axum::http::StatusCode;
use bytes::Bytes;
use futures::StreamExt;
use matchline_bot_process::bundle::{MOST_ENTRIES, SizeLimits};
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::bots::accepted;
use super::caller::Caller;
use super::request::{PathResult, QueryResult, header_text, read_json};
use super::response::{ApiError, ApiResult, Body, bad_request, internal_error, json, refused};
use super::sources::{Site, SiteState};
use crate::server::Spool;
use crate::server::organiser::{Order, Reply};
use crate::upload::{Format, GivenCommands, LooseFile, Selection, choose_recipe};

const MOST_PREVIEW_BYTES: usize = 8 << 20;
/// Room for the headers of a form's files, even if all of them are empty.
const MOST_UNPARSED_BYTES: usize = 16 << 20;
/// The spool takes the upload in blocks of this size, since each costs it a few system calls.
const BLOCK_BYTES: usize = 256 << 10;

#[derive(Deserialize)]
pub struct ForAnother {
    /// The organiser may hand in for any player, who is registered if need be.
    player: Option<Name>,
    #[serde(default)]
    baseline: bool,
}

#[derive(Serialize)]
struct Preview {
    /// The indexes of the paths that would go in.
    kept: Vec<usize>,
    /// Their paths in the bot's folder.
    files: Vec<String>,
    left_out: Vec<String>,
    command: String,
    build: String,
    /// Why no command could be chosen.
    problem: Option<String>,
}

/// An upload that is being read.
struct Intake {
    spool: Spool,
    block: Vec<u8>,
    most_bytes: u64,
}

pub async fn hand_in(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    game: PathResult<String>,
    commands: QueryResult<GivenCommands>,
    for_another: QueryResult<ForAnother>,
    request: Request,
) -> Result<(StatusCode, Body), ApiError> {
    let author = caller.author()?;
    let own_name = caller.signed_in()?.name.clone();
    let game = site.served(&game?)?;
    let (Query(commands), Query(ForAnother { player, baseline })) = (commands?, for_another?);
    let content_type = header_text(request.headers(), "content-type").unwrap_or_default();
    let is_form = content_type.to_ascii_lowercase().starts_with("multipart/");
    let limits = site.server.config().hosting.size_limits();
    let most_bytes = if is_form {
        most_form_bytes(limits)
    } else {
        limits.packed_bytes
    };
    let length = header_text(request.headers(), "content-length");
    let bytes = length.and_then(|it| it.parse().ok()).unwrap_or(0);
    if bytes > most_bytes {
        return Err(too_large(most_bytes));
    }
    let _transfer = site.transfers.begin(&own_name)?;
    let is_own = player.as_ref().is_none_or(|player| *player == own_name) && !baseline;
    let name = player.unwrap_or(own_name);
    let order = |upload| Order::Submit {
        game: game.name.into(),
        name: name.clone(),
        is_baseline: baseline,
        upload,
    };
    let organiser = site.server.organiser();
    let checked = if is_own {
        // A form is not compressed, so its length says little of the room that it will take.
        site.server
            .check_upload(game, &name, if is_form { 0 } else { bytes })
            .await
    } else {
        organiser.check(&order(None), &author)
    };
    if let Err(why) = checked {
        drain(request.into_body().into_data_stream(), most_bytes).await;
        return Err(bad_request(why));
    }
    let upload = receive(&site, request, is_form, most_bytes, commands).await?;
    if is_own {
        let version = site.server.hand_in(game, name, upload).await;
        return Ok(accepted(&version.map_err(bad_request)?));
    }
    match organiser
        .carry_out(order(Some(upload.into())), author)
        .await
    {
        Ok(Reply::VersionStored(version)) => Ok(accepted(&version)),
        Ok(_) => Err(internal_error()),
        Err(why) => Err(bad_request(why)),
    }
}

/// Says what would become of files with these paths, so that a page can show it before it sends
/// them, and need not send what is left out.
pub async fn preview(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    game: PathResult<String>,
    body: axum::body::Body,
) -> ApiResult {
    let _transfer = site.transfers.begin(&caller.signed_in()?.name)?;
    let game = site.served(&game?)?;
    let paths: Vec<String> = read_json(body, MOST_PREVIEW_BYTES).await?;
    let describe = site.long_query(move |_| {
        let selection = Selection::of(&paths)?;
        let files = selection.files();
        let recipe = choose_recipe(game, &files, &GivenCommands::default());
        let problem = recipe.as_ref().err().map(ToString::to_string);
        let recipe = recipe.unwrap_or_default();
        Ok(json(&Preview {
            kept: selection.kept.into_values().flatten().collect(),
            files,
            left_out: selection.left_out,
            command: shell_words::join(recipe.command),
            build: recipe.build,
            problem,
        }))
    });
    describe.await.map_err(bad_request)
}

fn most_form_bytes(limits: SizeLimits) -> u64 {
    limits.unpacked_bytes.max(limits.packed_bytes)
}

/// A browser that is still sending would not read the refusal.
async fn drain(mut body: BodyDataStream, mut bytes_left: u64) {
    while let Some(Ok(chunk)) = body.next().await
        && let Some(left) = bytes_left.checked_sub(chunk.len() as u64)
    {
        bytes_left = left;
    }
}

async fn receive(
    site: &Site,
    request: Request,
    is_form: bool,
    most_bytes: u64,
    commands: GivenCommands,
) -> Result<(Spool, Format), ApiError> {
    let mut intake = Intake {
        spool: site.server.new_spool(),
        block: Vec::new(),
        most_bytes,
    };
    let format = if is_form {
        let files = intake.read_form(request).await?;
        match &files[..] {
            [file] if file.path.to_ascii_lowercase().ends_with(".zip") => Format::Zip(commands),
            _ => Format::LooseFiles(files, commands),
        }
    } else {
        let mut body = request.into_body().into_data_stream();
        while let Some(chunk) = body.next().await {
            intake.append(&chunk.map_err(broken_off)?).await?;
        }
        Format::Zip(commands)
    };
    intake.spool.append(&intake.block).await;
    Ok((intake.spool, format))
}

impl Intake {
    fn bytes(&self) -> u64 {
        self.spool.bytes() + self.block.len() as u64
    }

    async fn append(&mut self, chunk: &[u8]) -> Result<(), ApiError> {
        self.block.extend(chunk);
        if self.bytes() > self.most_bytes {
            return Err(too_large(self.most_bytes));
        }
        if self.block.len() >= BLOCK_BYTES {
            self.spool.append(&self.block).await;
            self.block.clear();
        }
        Ok(())
    }

    async fn read_form(&mut self, request: Request) -> Result<Vec<LooseFile>, ApiError> {
        let (request, progress) = rationed(request);
        let mut form = Multipart::from_request(request, &())
            .await
            .map_err(broken_off)?;
        let mut files = Vec::new();
        while let Some(mut field) = form.next_field().await.map_err(broken_off)? {
            let Some(path) = field.file_name().filter(|_| files.len() < MOST_ENTRIES) else {
                let advice = format!(
                    "a form may have only files, and up to {MOST_ENTRIES}; put `command` and `build` in the query"
                );
                return Err(refused(StatusCode::BAD_REQUEST, &advice));
            };
            let (path, start) = (path.to_owned(), self.bytes());
            while let Some(chunk) = field.chunk().await.map_err(broken_off)? {
                progress.store(0, Ordering::Relaxed);
                self.append(&chunk).await?;
            }
            let bytes = self.bytes() - start;
            files.push(LooseFile { path, start, bytes });
        }
        Ok(files)
    }
}

/// The form's parser holds in memory all that it has not yet understood. So the body fails once too
/// much has come since the counter was last set to 0.
fn rationed(request: Request) -> (Request, Arc<AtomicUsize>) {
    let unparsed = Arc::new(AtomicUsize::new(0));
    let counter = unparsed.clone();
    let count = move |chunk: Result<Bytes, axum::Error>| {
        let chunk = chunk?;
        if counter.fetch_add(chunk.len(), Ordering::Relaxed) > MOST_UNPARSED_BYTES {
            return Err(axum::Error::new("it is no form of files"));
        }
        Ok(chunk)
    };
    let request =
        request.map(|body| axum::body::Body::from_stream(body.into_data_stream().map(count)));
    (request, unparsed)
}

fn too_large(most_bytes: u64) -> ApiError {
    let advice = format!(
        "an upload may have {} MiB; leave out what the bot does not need",
        most_bytes >> 20
    );
    refused(StatusCode::PAYLOAD_TOO_LARGE, &advice)
}

fn broken_off(why: impl std::fmt::Display) -> ApiError {
    let advice = format!("the upload was cut short or is malformed ({why}); nothing of it is kept");
    refused(StatusCode::BAD_REQUEST, &advice)
}
