//! An author's own bot: its versions, its deadlines, and what she can do with them.

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::caller::Caller;
use super::request::{PagingResult, PathResult, QueryResult};
use super::response::{ApiError, ApiResult, Body, bad_request, json};
use super::sources::SiteState;
use crate::access::Viewer;
use crate::hosting::{Version, VersionContents, VersionKey, VersionStatus};
use crate::runner::MatchSummary;
use crate::server::{Deadline, Opponent, Progress};
use crate::store::VersionSummary;

/// Staff may ask about another player's bot.
#[derive(Deserialize)]
pub struct Whose {
    player: Option<Name>,
}

#[derive(Deserialize)]
pub struct TryRequest {
    opponent: String,
}

#[derive(Serialize)]
struct BotPage {
    game: &'static str,
    name: Name,
    /// The latest ones, the oldest first.
    versions: Vec<VersionDetails>,
    /// The `before` of the page with the earlier versions.
    next: Option<u32>,
    /// Her rank on the ladder, and how many it has.
    rank: Option<(u64, u64)>,
    deadlines: Vec<Deadline>,
    opponents: Vec<Opponent>,
    /// In a large field, `opponents` has only the baselines.
    lists_all_opponents: bool,
    is_trying: bool,
    latest_try: Option<MatchSummary>,
}

#[derive(Serialize)]
struct VersionDetails {
    #[serde(flatten)]
    summary: VersionSummary,
    #[serde(flatten)]
    contents: VersionContents,
    log: String,
    /// Present until its verdict.
    progress: Option<Progress>,
}

impl Whose {
    /// Fails unless the viewer may see that player's bot.
    pub fn player(self, caller: &Caller, viewer: &Viewer) -> Result<Name, ApiError> {
        let own_name = &caller.signed_in()?.name;
        let player = self.player.unwrap_or_else(|| own_name.clone());
        viewer.ensure_details_of(&player)?;
        Ok(player)
    }
}

/// The answer to a hand-in, whose build and trial are still to come.
pub fn accepted(version: &Version) -> (StatusCode, Body) {
    let answer = serde_json::json!({
        "version": version.number,
        "status": version.status,
        "sha256": version.sha256,
    });
    (StatusCode::ACCEPTED, json(&answer))
}

pub async fn describe(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    viewer: Viewer,
    game: PathResult<String>,
    whose: QueryResult<Whose>,
    paging: PagingResult,
) -> ApiResult {
    let name = whose?.0.player(&caller, &viewer)?;
    let game = site.served(&game?)?.name;
    let Query(paging) = paging?;
    // Asked before the store is read, so that a try which has ended is never missing from the page.
    let is_trying = site.server.is_trying(&name);
    let (player, server) = (name.clone(), site.server.clone());
    let read = site.query(move |reader| {
        let mut summaries = reader.versions(Some(&player), &viewer)?;
        let before = paging.before.unwrap_or(u64::MAX);
        summaries.retain(|it| it.game == game && u64::from(it.version) < before);
        let earlier = summaries.len().saturating_sub(paging.limit() as usize);
        let mut versions = Vec::new();
        for summary in summaries.drain(earlier..) {
            let key = VersionKey {
                game: game.into(),
                name: player.clone(),
                number: summary.version,
            };
            let is_building = summary.status == VersionStatus::Building;
            let progress = is_building.then(|| server.progress_of(&key));
            let log = match &progress {
                Some(progress) => progress.log.clone(),
                None => reader.version_log(&key, &viewer)?,
            };
            let contents = reader.version_contents(&key, &viewer)?;
            versions.push(VersionDetails {
                summary,
                contents,
                log,
                progress,
            });
        }
        let next = summaries.last().map(|last| last.version + 1);
        let latest_try = reader.latest_challenge(game, &player, &viewer)?;
        Ok((versions, next, reader.rank(game, &player)?, latest_try))
    });
    let (versions, next, rank, latest_try) = read.await?;
    Ok(json(&BotPage {
        game,
        versions,
        next,
        rank,
        deadlines: site.server.deadlines(game, &name).await?,
        opponents: site.server.opponents(game, &name),
        lists_all_opponents: site.server.lists_all_opponents(game),
        is_trying,
        latest_try,
        name,
    }))
}

pub async fn restore(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    path: PathResult<(String, u32)>,
) -> Result<(StatusCode, Body), ApiError> {
    let name = caller.signed_in()?.name.clone();
    let Path((game, number)) = path?;
    let version = site.server.restore(site.served(&game)?, name, number).await;
    Ok(accepted(&version.map_err(bad_request)?))
}

pub async fn ask_for_try(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    game: PathResult<String>,
    request: QueryResult<TryRequest>,
) -> Result<(StatusCode, Body), ApiError> {
    let name = &caller.signed_in()?.name;
    let game = site.served(&game?)?;
    site.server
        .ask_for_try(game, name, &request?.opponent)
        .map_err(bad_request)?;
    Ok((StatusCode::ACCEPTED, json(&serde_json::json!({}))))
}
