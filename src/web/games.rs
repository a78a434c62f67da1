//! The games that the site can show, and their own files.

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use bytes::Bytes;
use serde::Serialize;

use super::request::PathResult;
use super::response::{ApiError, ApiResult, Body, attachment, internal_error, json, not_found};
use super::sources::{Site, SiteState};
use super::{archive, kit, markdown};
use crate::games::{DeclaredSetting, Game, Rules, Settings, StarterBot, built_in};
use crate::spectate::Exhibition;

/// The sandbox is in this policy as well as on the frame, in case someone opens the viewer's
/// address directly.
const VIEWER_POLICY: &str = "sandbox allow-scripts; default-src 'none'; \
    script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; font-src data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

#[derive(Serialize)]
struct GameList {
    games: Vec<GameEntry>,
}

#[derive(Serialize)]
struct GameEntry {
    name: String,
    /// A game whose folder is gone is not served, but its matches are kept.
    served: bool,
    summary: Option<&'static str>,
    /// The fewest and the most seats.
    seats: Option<[usize; 2]>,
    has_house: bool,
    /// Whether it has a clock and a live picture, and can be played in a browser.
    has_turns: bool,
    has_viewer: bool,
    has_download: bool,
    /// Of the folder that the server has loaded. A match with another had other files.
    digest: Option<&'static str>,
}

#[derive(Serialize)]
struct GamePage {
    #[serde(flatten)]
    entry: GameEntry,
    help: Option<String>,
    help_tree: Vec<markdown::Node>,
    /// The help of a folder's game, without the settings.
    readme_tree: Vec<markdown::Node>,
    declared_settings: Vec<DeclaredSetting>,
    /// The public settings of a room or a challenge that changes none.
    default_settings: Option<Settings>,
    queue_settings: Option<Settings>,
    starter: Option<StarterBot<'static>>,
    /// The command of a hand-in that gives none.
    run: Option<String>,
    kit: Option<kit::KitCommands>,
}

fn entry(name: String, game: Option<&Game>) -> GameEntry {
    let assets = game.map(|game| game.source.assets()).unwrap_or_default();
    GameEntry {
        name,
        served: game.is_some(),
        summary: game.map(|game| game.summary),
        seats: game.map(|game| [*game.seats.start(), *game.seats.end()]),
        has_house: game.is_some_and(|game| game.source.has_house()),
        has_turns: game.is_some_and(Game::has_turns),
        has_viewer: assets.viewer.is_some(),
        has_download: assets.download.is_some(),
        digest: assets.digest,
    }
}

pub async fn list(State(site): SiteState) -> ApiResult {
    let mut games = Vec::new();
    for name in site.query(|reader| reader.games()).await? {
        let game = site.served(&name).ok();
        games.push(entry(name, game));
    }
    Ok(json(&GameList { games }))
}

pub async fn one_game(State(site): SiteState, name: PathResult<String>) -> ApiResult {
    let Path(name) = name?;
    let name = site.query(move |reader| reader.game(&name)).await?;
    let game = site.served(&name).ok();
    let key = format!("game {name}");
    let describe = move |queue_settings| {
        let defaults = game.and_then(|game| Rules::new(game, Settings::default()).ok());
        let readme = game.and_then(|game| game.source.readme());
        let help = game.map(|game| game.source.help());
        let help_tree = match &help {
            None => Vec::new(),
            Some(help) if built_in(&name).is_some() => markdown::preformatted(help),
            Some(help) => markdown::parse(help),
        };
        let assets = game.map(|game| game.source.assets()).unwrap_or_default();
        json(&GamePage {
            entry: entry(name, game),
            help,
            help_tree,
            readme_tree: readme.map(markdown::parse).unwrap_or_default(),
            declared_settings: game.map_or(Vec::new(), |game| game.source.declared_settings()),
            default_settings: defaults.map(|rules| rules.public),
            queue_settings,
            starter: assets.starter,
            run: assets.run.map(shell_words::join),
            kit: game.filter(|game| kit::exists(game)).map(kit::commands),
        })
    };
    let work = async {
        let queue = game.and_then(|game| site.server.config().queue_rules(game).ok());
        let queue_settings = queue.map(|rules| rules.public.clone());
        let page = site.game_files.run(move || describe(queue_settings)).await;
        page.ok_or_else(internal_error)
    };
    site.cache.permanent(key, work).await
}

pub async fn exhibition(State(site): SiteState, name: PathResult<String>) -> ApiResult {
    let Path(name) = name?;
    let name = site.served(&name)?.name;
    let work = async {
        let played = site.game_files.run(|| Exhibition::of(name)).await;
        let exhibition = played.ok_or_else(internal_error)?;
        let lacking = || not_found("only a built-in game has an exhibition");
        Ok(json(&exhibition.ok_or_else(lacking)?))
    };
    let key = format!("exhibition {name}");
    site.cache.permanent(key, work).await
}

pub async fn viewer(
    State(site): SiteState,
    name: PathResult<String>,
) -> Result<impl IntoResponse, ApiError> {
    let Path(name) = name?;
    let game = site.served(&name)?;
    let Some(page) = game.source.assets().viewer else {
        return Err(not_found(format_args!("{} has no viewer.html", game.name)));
    };
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, VIEWER_POLICY),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Ok((headers, page))
}

pub async fn starter(
    State(site): SiteState,
    name: PathResult<String>,
) -> Result<impl IntoResponse, ApiError> {
    let Path(name) = name?;
    let game = site.served(&name)?;
    let Some(starter) = game.source.assets().starter else {
        return Err(not_found(format_args!("{} has no starter bot", game.name)));
    };
    let headers = [(header::CONTENT_DISPOSITION, "attachment")];
    Ok((headers, starter.source))
}

pub async fn archive(
    State(site): SiteState,
    name: PathResult<String>,
) -> Result<impl IntoResponse, ApiError> {
    let Path(name) = name?;
    let game = site.served(&name)?;
    let name = game.name;
    let Some(download) = game.source.assets().download else {
        return Err(not_found(format_args!(
            "{name} is not offered for download"
        )));
    };
    let file_name = format!("{name}.tar.gz");
    let packed = pack_once(&site, &file_name, move || archive::pack(name, download)).await?;
    Ok((attachment("application/gzip", &file_name), packed))
}

pub async fn kit(
    State(site): SiteState,
    name: PathResult<String>,
) -> Result<impl IntoResponse, ApiError> {
    let Path(name) = name?;
    let game = site.served(&name)?;
    if !kit::exists(game) {
        return Err(not_found(format_args!("{} has no kit", game.name)));
    }
    let file_name = format!("{}-kit.zip", game.name);
    let packed = pack_once(&site, &file_name, || kit::pack(game)).await?;
    Ok((attachment("application/zip", &file_name), packed))
}

async fn pack_once(
    site: &Site,
    file_name: &str,
    pack: impl FnOnce() -> anyhow::Result<Vec<u8>> + Send + 'static,
) -> Result<Bytes, ApiError> {
    let packing = async {
        let packed = site.game_files.run(pack).await.ok_or_else(internal_error)?;
        // The cause names the server's paths, which are not for visitors.
        let packed = packed.map_err(|error| {
            tracing::warn!("cannot offer {file_name} for download: {error:#}");
            internal_error()
        })?;
        Ok(Body(packed.into()))
    };
    let key = format!("archive {file_name}");
    let Body(packed) = site.cache.permanent(key, packing).await?;
    Ok(packed)
}
