//! The JSON routes. `docs/web.md` describes them.

use std::sync::Arc;

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Body, Problem, failed, json, missing, refused};
use super::sources::{Shared, Site};
use crate::runner::{Conversation, Record, Recording};
use crate::spectate::Checkpoints;
use crate::store::{Ending, Filter, FilterOptions, Profile, Rung, VersionSummary};
use crate::tournament::{Headline, ReportQuery};

const DEFAULT_LIMIT: u64 = 50;
const MOST_LIMIT: u64 = 1000;

pub type Given<T> = Result<Path<T>, PathRejection>;
type Asked = Result<Query<Paging>, QueryRejection>;

#[derive(Deserialize)]
pub struct Paging {
    limit: Option<u64>,
    #[serde(default)]
    from: usize,
    before: Option<u64>,
    #[serde(default)]
    live: bool,
    season: Option<u64>,
}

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
    from: usize,
    total: usize,
    started: String,
    frames: [(); 0],
}

#[derive(Serialize)]
struct LadderPage {
    game: String,
    season: u64,
    current_season: u64,
    ratings: Vec<Rung>,
    next: Option<u64>,
}

#[derive(Serialize)]
struct Player {
    name: String,
    display_name: Option<String>,
    /// The one that the ratings are of.
    season: u64,
    games: Vec<Profile>,
    versions: Vec<VersionSummary>,
}

#[derive(Serialize)]
struct TournamentPage<'a> {
    tournaments: Vec<&'a Arc<Headline>>,
    next: Option<usize>,
}

pub async fn matches(
    State(site): Shared,
    asked: Asked,
    options: Result<Query<FilterOptions>, QueryRejection>,
) -> Answer {
    let Query(paging) = asked?;
    let Query(options) = options?;
    let limit = paging.limit();
    let filter = Filter {
        before: paging.before,
        ..site.query(|reader| options.resolve(reader)).await?
    };
    if !paging.live {
        let page = site
            .query(move |reader| reader.page_of_matches(&filter, limit))
            .await?;
        return Ok(json(&MatchPage {
            matches: page.records.iter().map(Record::summary).collect(),
            next: page.next,
        }));
    }
    if filter.ending != Ending::default() {
        let why = "live matches are narrowed only by game, player, opponent and tournament";
        return Err(refused(StatusCode::BAD_REQUEST, why));
    }
    let limit = limit as usize;
    let found = site.server.live_matches(&filter, limit + 1);
    let next = (found.len() > limit).then(|| found[limit - 1].id);
    Ok(json(&MatchPage {
        matches: found
            .iter()
            .take(limit)
            .map(|live| live.summary())
            .collect(),
        next,
    }))
}

pub async fn one_match(State(site): Shared, id: Given<u64>) -> Answer {
    let Path(id) = id?;
    if let Some(live) = site.server.live_match(id) {
        return Ok(json(&live.summary()));
    }
    let record = site
        .query(move |reader| reader.record(id))
        .await?
        .ok_or_else(|| no_match(id))?;
    Ok(json(&record.summary()))
}

pub async fn frames(State(site): Shared, id: Given<u64>, asked: Asked) -> Answer {
    let Path(id) = id?;
    let from = asked?.from;
    let Some(live) = site.server.live_match(id) else {
        return site
            .cache
            .lasting(
                format!("frames {id} {from}"),
                stored_frames(&site, id, from),
            )
            .await;
    };
    let started = live.started.to_string();
    let follow = async {
        match site
            .server
            .spectator_pool()
            .run(move || live.frames(from))
            .await
            .ok_or_else(failed)?
        {
            Some(page) => Ok(Body(page.into())),
            None => Ok(json(&HiddenFrames {
                live: true,
                hidden: true,
                from: 0,
                total: 0,
                started,
                frames: [],
            })),
        }
    };
    site.cache.fresh(format!("live {id} {from}"), follow).await
}

async fn stored_frames(site: &Site, id: u64, from: usize) -> Answer {
    let referee = async {
        site.server
            .replay(id, Checkpoints::new)
            .await?
            .map(Arc::new)
            .ok_or_else(|| no_match(id))
    };
    let reel = site.cache.reel(id, referee).await?;
    let page = site
        .server
        .replay_pool(reel.journal_bytes())
        .run(move || reel.page(from));
    Ok(Body(page.await.ok_or_else(failed)??.into()))
}

pub async fn conversation(State(site): Shared, place: Given<(u64, String)>) -> Answer {
    let Path((id, player)) = place?;
    finished(&site, id)?;
    let record = site
        .query(move |reader| reader.record(id))
        .await?
        .ok_or_else(|| no_match(id))?;
    let seat = record.seat_of(&player).map_err(anyhow::Error::from)?;
    let listen =
        move |record: Record, journal: &str| Ok(json(&Conversation::of(&record, journal, seat)?));
    let replay = async {
        site.server
            .replay(id, listen)
            .await?
            .ok_or_else(|| no_match(id))
    };
    site.cache
        .lasting(format!("seat {id} {seat}"), replay)
        .await
}

pub async fn recording(State(site): Shared, id: Given<u64>) -> Answer {
    let Path(id) = id?;
    finished(&site, id)?;
    let Record { void, .. } = site
        .query(move |reader| reader.record(id))
        .await?
        .ok_or_else(|| no_match(id))?;
    let publish = move |record: Record, journal: &str| {
        Ok(json(&Recording {
            void,
            record: record.published(),
            journal: journal.into(),
        }))
    };
    let replay = async {
        site.server
            .replay(id, publish)
            .await?
            .ok_or_else(|| no_match(id))
    };
    site.cache
        .lasting(format!("recording {id} {void}"), replay)
        .await
}

/// What a seat reads is its own while the match lasts.
fn finished(site: &Site, id: u64) -> Result<(), Problem> {
    match site.server.live_match(id) {
        Some(_) => Err(missing(format_args!(
            "match {id} is still being played; ask again when it is over"
        ))),
        None => Ok(()),
    }
}

pub async fn display_names(State(site): Shared) -> Answer {
    site.cache
        .fresh(
            "display names".into(),
            site.query(|reader| Ok(json(&reader.display_names()?))),
        )
        .await
}

pub async fn ratings(State(site): Shared, game: Given<String>, asked: Asked) -> Answer {
    let Path(game) = game?;
    let game = site.query(move |reader| reader.game(&game)).await?;
    let Query(paging) = asked?;
    let from = paging.from as u64;
    let limit = paging.limit();
    let current_season = site.query(|reader| reader.current_season()).await?;
    let season = paging.season.unwrap_or(current_season);
    let of_game = game.clone();
    let mut ratings = site
        .query(move |reader| reader.ladder(&of_game, Some(season), from, limit + 1))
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

pub async fn player(State(site): Shared, name: Given<Name>) -> Answer {
    let Path(name) = name?;
    let player = site.query(move |reader| {
        let mut games = Vec::new();
        for game in reader.games()? {
            games.extend(reader.profile(&name, &game)?);
        }
        let display_name = reader.display_name(&name)?;
        let season = reader.current_season()?;
        let versions = reader.versions(Some(&name))?;
        Ok(reader.registered(&name)?.map(|name| Player {
            name,
            display_name,
            season,
            games,
            versions,
        }))
    });
    Ok(json(&player.await?.ok_or_else(|| {
        missing("no player has registered that name")
    })?))
}

pub async fn tournaments(State(site): Shared, asked: Asked) -> Answer {
    let Query(paging) = asked?;
    let limit = paging.limit() as usize;
    let all = site.server.headlines();
    let next = paging
        .from
        .checked_add(limit)
        .filter(|&next| next < all.len());
    Ok(json(&TournamentPage {
        tournaments: all.iter().skip(paging.from).take(limit).collect(),
        next,
    }))
}

pub async fn tournament(
    State(site): Shared,
    name: Given<Name>,
    query: Result<Query<ReportQuery>, QueryRejection>,
) -> Answer {
    let Path(name) = name?;
    let Query(query) = query?;
    let key = format!("tournament {name} {query:?}");
    let describe = async {
        let described = site.server.tournament(&name, query).await?;
        Ok(Body(
            described
                .ok_or_else(|| missing(format_args!("there is no tournament {name}")))?
                .into(),
        ))
    };
    site.cache.fresh(key, describe).await
}

pub async fn health(State(site): Shared) -> (StatusCode, String) {
    match site.server.trouble() {
        None => (StatusCode::OK, "ok\n".into()),
        Some(trouble) => (StatusCode::SERVICE_UNAVAILABLE, trouble + "\n"),
    }
}

pub async fn metrics(State(site): Shared) -> Result<impl IntoResponse, Problem> {
    let Body(text) = site
        .cache
        .fresh("metrics".into(), async {
            Ok(Body(site.server.metrics().into()))
        })
        .await?;
    Ok((
        [(
            header::CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        text,
    ))
}

impl Paging {
    fn limit(&self) -> u64 {
        self.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MOST_LIMIT)
    }
}

fn no_match(id: u64) -> Problem {
    missing(format_args!(
        "there is no match {id}: it has not begun, was cut off by a crash, or is no longer kept"
    ))
}
