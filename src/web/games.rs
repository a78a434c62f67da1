//! The games that the site can show, and their own files.

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;

use super::answer::{Answer, Body, Problem, failed, json, missing};
use super::api::Given;
use super::sources::{Shared, Site};
use super::{archive, markdown};
use crate::games::{Game, Starter, built_in};

/// The sandbox is here as well as on the frame, for whoever opens the address by itself.
const VIEWER_POLICY: &str = "sandbox allow-scripts; default-src 'none'; script-src \
                             'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; font-src \
                             data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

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
    /// The fewest and the most.
    seats: Option<[usize; 2]>,
    has_house: bool,
    has_viewer: bool,
    has_download: bool,
}

#[derive(Serialize)]
struct GamePage {
    #[serde(flatten)]
    entry: GameEntry,
    help: Option<String>,
    help_tree: Vec<markdown::Node>,
    starter: Option<Starter<'static>>,
}

fn entry(name: String, game: Option<&Game>) -> GameEntry {
    let assets = game.map(|game| game.engine.assets()).unwrap_or_default();
    GameEntry {
        name,
        served: game.is_some(),
        summary: game.map(|game| game.summary),
        seats: game.map(|game| [*game.seats.start(), *game.seats.end()]),
        has_house: game.is_some_and(|game| game.engine.has_house()),
        has_viewer: assets.viewer.is_some(),
        has_download: assets.download.is_some(),
    }
}

fn served(site: &Site, name: &str) -> Result<&'static Game, Problem> {
    site.server.config().catalogue.find(name).map_err(missing)
}

pub async fn list(State(site): Shared) -> Answer {
    let mut games = Vec::new();
    for name in site.query(|reader| reader.games()).await? {
        let game = served(&site, &name).ok();
        games.push(entry(name, game));
    }
    Ok(json(&GameList { games }))
}

pub async fn one_game(State(site): Shared, name: Given<String>) -> Answer {
    let Path(name) = name?;
    let name = site.query(move |reader| reader.game(&name)).await?;
    let game = served(&site, &name).ok();
    let key = format!("game {name}");
    let describe = move || {
        let help = game.map(|game| game.engine.help());
        let help_tree = match &help {
            None => Vec::new(),
            Some(help) if built_in(&name).is_some() => markdown::preformatted(help),
            Some(help) => markdown::parse(help),
        };
        let starter = game.and_then(|game| game.engine.assets().starter);
        json(&GamePage {
            entry: entry(name, game),
            help,
            help_tree,
            starter,
        })
    };
    site.cache
        .lasting(key, async {
            site.game_files.run(describe).await.ok_or_else(failed)
        })
        .await
}

pub async fn viewer(
    State(site): Shared,
    name: Given<String>,
) -> Result<impl IntoResponse, Problem> {
    let Path(name) = name?;
    let game = served(&site, &name)?;
    let page = game
        .engine
        .assets()
        .viewer
        .ok_or_else(|| missing(format_args!("{} has no viewer.html", game.name)))?;
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, VIEWER_POLICY),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Ok((headers, page))
}

pub async fn starter(
    State(site): Shared,
    name: Given<String>,
) -> Result<impl IntoResponse, Problem> {
    let Path(name) = name?;
    let game = served(&site, &name)?;
    let starter = game
        .engine
        .assets()
        .starter
        .ok_or_else(|| missing(format_args!("{} has no starter bot", game.name)))?;
    Ok((
        [(header::CONTENT_DISPOSITION, "attachment")],
        starter.source,
    ))
}

pub async fn archive(
    State(site): Shared,
    name: Given<String>,
) -> Result<impl IntoResponse, Problem> {
    let Path(name) = name?;
    let game = served(&site, &name)?;
    let name = game.name;
    let folder = game.engine.assets().download;
    let folder =
        folder.ok_or_else(|| missing(format_args!("{name} is not offered for download")))?;
    let data = site.server.config().data().to_owned();
    let pack = async {
        let packed = site
            .game_files
            .run(move || archive::pack(name, folder, &data))
            .await
            .ok_or_else(failed)?;
        // The cause names the server's paths, which are not for visitors.
        let packed = packed.map_err(|error| {
            tracing::warn!("cannot offer {name} for download: {error:#}");
            failed()
        })?;
        Ok(Body(packed.into()))
    };
    let Body(packed) = site.cache.lasting(format!("archive {name}"), pack).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/gzip".to_owned()),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename=\"{name}.tar.gz\""),
        ),
    ];
    Ok((headers, packed))
}
