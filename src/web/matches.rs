//! The routes under `/api/matches`. `docs/web.md` describes them.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use matchline_protocol::Name;
use serde::Serialize;

use super::request::{Paging, PagingResult, PathResult, QueryResult};
use super::response::{
    ApiError, ApiResult, Body, attachment, internal_error, json, not_found, refused,
};
use super::sources::{Site, SiteState};
use crate::access::{MatchAccess, Viewer};
use crate::runner::{Conversation, Record, Recording, replay_file};
use crate::spectate::Checkpoints;
use crate::store::{Filter, FilterOptions, ReplayNotKept};

/// One page of matches. `next` is the `before` of the following page.
#[derive(Serialize)]
struct MatchPage<T> {
    matches: Vec<T>,
    next: Option<u64>,
}

/// What stands in for the frames of a match that may not be seen before its end.
#[derive(Serialize)]
struct HiddenFrames {
    live: bool,
    hidden: bool,
    /// Whether it stays hidden after its end too.
    sealed: bool,
    from: usize,
    total: usize,
    started: String,
    frames: [(); 0],
}

pub async fn list(
    State(site): SiteState,
    viewer: Viewer,
    paging: PagingResult,
    options: QueryResult<FilterOptions>,
) -> ApiResult {
    let Query(paging) = paging?;
    let Query(options) = options?;
    let limit = paging.limit();
    let filter = Filter {
        before: paging.before,
        ..site.query(|reader| options.resolve(reader)).await?
    };
    if !paging.live {
        let search = site.query(move |reader| {
            filter.check_player(reader)?;
            let page = reader.page_of_matches(&filter, &viewer, limit)?;
            Ok(json(&MatchPage {
                matches: reader.match_summaries(&page.records, &viewer)?,
                next: page.next,
            }))
        });
        return search.await;
    }
    if filter.needs_record() {
        let why = "live matches are narrowed only by game, player, opponent and tournament";
        return Err(refused(StatusCode::BAD_REQUEST, why));
    }
    let limit = limit as usize;
    let found = site.server.live_matches(&filter, &viewer, limit + 1);
    let next = (found.len() > limit).then(|| found[limit - 1].id);
    let listed = found.iter().take(limit);
    let matches = listed.map(|live| live.summary()).collect();
    Ok(json(&MatchPage { matches, next }))
}

pub async fn one_match(State(site): SiteState, viewer: Viewer, id: PathResult<u64>) -> ApiResult {
    let Path(id) = id?;
    if let Some(live) = site.server.live_match(id) {
        live.ensure_shown_to(&viewer)?;
        // Nobody can register a name while a guest holds it.
        let describe = site.query(move |reader| {
            let is_registered = |name| Ok(reader.registered(name)?.is_some());
            let registered: anyhow::Result<_> = live.players.iter().map(is_registered).collect();
            let mut summary = live.summary();
            summary.registered = Some(registered?);
            Ok(json(&summary))
        });
        return describe.await;
    }
    let record = stored_record(&site, id).await?;
    viewer.ensure_match(id, record.tournament.as_ref(), &record.players)?;
    site.query(move |reader| Ok(json(&reader.match_summaries(&[record], &viewer)?.first())))
        .await
}

pub async fn frames(
    State(site): SiteState,
    viewer: Viewer,
    id: PathResult<u64>,
    paging: PagingResult,
) -> ApiResult {
    let Path(id) = id?;
    let Query(Paging { from, earlier, .. }) = paging?;
    let Some(live) = site.server.live_match(id) else {
        replayable_record(&site, id, &viewer).await?;
        let key = format!("frames {id} {from}");
        let work = stored_frames(&site, id, &viewer, from);
        return site.cache.permanent(key, work).await;
    };
    let started = live.started.to_string();
    let sealed = live.ensure_shown_to(&viewer)? == MatchAccess::ResultOnly;
    let follow = async {
        // Those who play need the latest frames at once, so the past is made on another thread.
        let page = if earlier {
            let pool = site.server.replay_pool(live.journal.published_bytes());
            pool.run(move || live.earlier_frames(from)).await
        } else {
            let pool = site.server.spectator_pool();
            pool.run(move || live.frames(from)).await
        };
        match page.ok_or_else(internal_error)? {
            Some(page) => Ok(Body(page.into())),
            None => Ok(json(&HiddenFrames {
                live: true,
                hidden: true,
                sealed,
                from: 0,
                total: 0,
                started,
                frames: [],
            })),
        }
    };
    site.cache
        .short_lived(format!("live {id} {from} {earlier} {sealed}"), follow)
        .await
}

async fn stored_frames(site: &Site, id: u64, viewer: &Viewer, from: usize) -> ApiResult {
    let replay = async {
        let checkpoints = site.server.replay(id, viewer, Checkpoints::new).await?;
        checkpoints.map(Arc::new).ok_or_else(|| no_match(id))
    };
    let checkpoints = site.cache.checkpoints(id, replay).await?;
    let pool = site.server.replay_pool(checkpoints.journal_bytes());
    let page = pool.run(move || checkpoints.page(from));
    Ok(Body(page.await.ok_or_else(internal_error)??.into()))
}

pub async fn conversation(
    State(site): SiteState,
    viewer: Viewer,
    path: PathResult<(u64, String)>,
) -> ApiResult {
    let Path((id, player)) = path?;
    let record = replayable_record(&site, id, &viewer).await?;
    let seat = record.seat_of(&player).map_err(anyhow::Error::from)?;
    let describe =
        move |record: Record, journal: &str| Ok(json(&Conversation::of(&record, journal, seat)?));
    let replay = async {
        let body = site.server.replay(id, &viewer, describe).await?;
        body.ok_or_else(|| no_match(id))
    };
    let key = format!("seat {id} {seat}");
    site.cache.permanent(key, replay).await
}

pub async fn log(
    State(site): SiteState,
    viewer: Viewer,
    path: PathResult<(u64, Name)>,
) -> ApiResult {
    let Path((id, player)) = path?;
    let missing = format!("no log of {player}'s hosted bot in match {id} is kept");
    let log = site
        .query(move |reader| reader.bot_log(&player, id, &viewer))
        .await?;
    let stderr = log.ok_or_else(|| not_found(missing))?;
    Ok(json(&serde_json::json!({ "stderr": stderr })))
}

pub async fn recording(State(site): SiteState, viewer: Viewer, id: PathResult<u64>) -> ApiResult {
    let Path(id) = id?;
    let Record { void, .. } = replayable_record(&site, id, &viewer).await?;
    let publish = move |record: Record, journal: &str| {
        Ok(json(&Recording {
            void,
            record: record.published(),
            journal: journal.into(),
        }))
    };
    let replay = async {
        let body = site.server.replay(id, &viewer, publish).await?;
        body.ok_or_else(|| no_match(id))
    };
    let key = format!("recording {id} {void}");
    site.cache.permanent(key, replay).await
}

pub async fn replay(
    State(site): SiteState,
    viewer: Viewer,
    id: PathResult<u64>,
) -> Result<impl IntoResponse, ApiError> {
    let Path(id) = id?;
    let missing = || not_found(format_args!("match {id} has no replay file"));
    let record = replayable_record(&site, id, &viewer).await?;
    let name = record.replay_file_name().ok_or_else(missing)?;
    let extract = |_: Record, journal: &str| Ok(replay_file(journal));
    let reading = async {
        let file = site.server.replay(id, &viewer, extract).await?;
        Ok(Body(file.flatten().ok_or_else(missing)?.into()))
    };
    let Body(file) = site
        .cache
        .permanent(format!("replay {id}"), reading)
        .await?;
    Ok((attachment("application/octet-stream", &name), file))
}

async fn stored_record(site: &Arc<Site>, id: u64) -> Result<Record, ApiError> {
    let record = site.query(move |reader| reader.record(id)).await?;
    record.ok_or_else(|| no_match(id))
}

/// Call it before the cache is asked, which holds what others were allowed to see. It refuses a
/// live match too, because what each seat reads is secret until the end.
async fn replayable_record(site: &Arc<Site>, id: u64, viewer: &Viewer) -> Result<Record, ApiError> {
    if let Some(live) = site.server.live_match(id) {
        live.ensure_shown_to(viewer)?;
        return Err(not_found(format_args!(
            "match {id} is still being played; ask again when it is over"
        )));
    }
    let record = stored_record(site, id).await?;
    record.ensure_open_to(viewer)?;
    if record.is_erased {
        return Err(not_found(ReplayNotKept(id)));
    }
    Ok(record)
}

fn no_match(id: u64) -> ApiError {
    not_found(format_args!(
        "there is no match {id}: it has not begun, was cut off by a crash, or is no longer kept"
    ))
}
