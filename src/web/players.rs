//! The routes about players and their ratings. `docs/web.md` describes them.

use axum::extract::{Path, Query, State};
use matchline_protocol::Name;
use serde::Serialize;

use super::request::{PagingResult, PathResult};
use super::response::{ApiResult, json, not_found};
use super::sources::SiteState;
use crate::access::Viewer;
use crate::class::ListedPerson;
use crate::store::{LadderRow, Profile, VersionView};

#[derive(Serialize)]
struct LadderPage {
    game: String,
    season: u64,
    current_season: u64,
    ratings: Vec<LadderRow>,
    next: Option<u64>,
}

#[derive(Serialize)]
struct PlayerPage {
    name: String,
    display_name: Option<String>,
    /// The season that the ratings belong to.
    season: u64,
    games: Vec<Profile>,
    versions: Vec<VersionView>,
    tournaments: Vec<Name>,
    /// Only for the player and for staff.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    people: Vec<ListedPerson>,
}

pub async fn display_names(State(site): SiteState, viewer: Viewer) -> ApiResult {
    let key = format!("display names {}", viewer.cache_key());
    let work = site.query(move |reader| Ok(json(&reader.display_names(&viewer)?)));
    site.cache.short_lived(key, work).await
}

pub async fn ratings(
    State(site): SiteState,
    viewer: Viewer,
    game: PathResult<String>,
    paging: PagingResult,
) -> ApiResult {
    let Path(game) = game?;
    let game = site.query(move |reader| reader.game(&game)).await?;
    let Query(paging) = paging?;
    let from = paging.from as u64;
    let limit = paging.limit();
    let current_season = site.query(|reader| reader.current_season()).await?;
    let season = paging.season.unwrap_or(current_season);
    let of_game = game.clone();
    let mut ratings = site
        .query(move |reader| reader.ladder(&viewer, &of_game, Some(season), from, limit + 1))
        .await?;
    let next = (ratings.len() as u64 > limit).then(|| from + limit);
    ratings.truncate(limit as usize);
    Ok(json(&LadderPage {
        game,
        season,
        current_season,
        ratings,
        next,
    }))
}

pub async fn one_player(
    State(site): SiteState,
    viewer: Viewer,
    name: PathResult<Name>,
) -> ApiResult {
    let Path(name) = name?;
    let player = site.query(move |reader| {
        let mut games = Vec::new();
        for game in reader.games()? {
            games.extend(reader.profile(&name, &game, &viewer)?);
        }
        let display_name = reader.display_name(&name, &viewer)?;
        let season = reader.current_season()?;
        let versions = reader.version_views(&name, &viewer)?;
        let tournaments = reader.tournaments_of(&name, &viewer)?;
        let people = reader.people_of(&name, &viewer)?;
        Ok(reader.registered(&name)?.map(|name| PlayerPage {
            name,
            display_name,
            season,
            games,
            versions,
            tournaments,
            people: people.into_iter().map(Into::into).collect(),
        }))
    });
    match player.await? {
        Some(player) => Ok(json(&player)),
        None => Err(not_found("no player has registered that name")),
    }
}
