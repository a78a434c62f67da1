//! The JSON routes. `docs/web.md` describes them.

use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use matchline_protocol::Name;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Site;
use crate::games::{self, GAMES};
use crate::runner::Record;
use crate::spectate::{PAGE, stored_frames};
use crate::store::{Filter, Reader};

const DEFAULT_LIMIT: u64 = 50;
const MOST_LIMIT: u64 = 1000;
const CACHE_BYTES: u64 = 48 << 20;
/// How old an answer about something that changes may be. However many ask, it is worked out only this often.
const FRESH: Duration = Duration::from_millis(250);

pub type Shared = State<Arc<Site>>;
pub type Answer = Result<Body, Problem>;
type Given<T> = Result<Path<T>, PathRejection>;
type Asked = Result<Query<Paging>, QueryRejection>;

/// JSON, ready to send.
#[derive(Clone)]
pub struct Body(pub Bytes);

pub struct Problem(StatusCode, String);

#[derive(Deserialize)]
pub struct Paging {
    limit: Option<u64>,
    #[serde(default)]
    from: usize,
    before: Option<u64>,
    game: Option<String>,
    player: Option<Name>,
    tournament: Option<Name>,
}

pub async fn matches(State(site): Shared, asked: Asked) -> Answer {
    let Query(paging) = asked?;
    let (limit, game) = (paging.limit(), paging.game.as_deref().map(games::find).transpose().map_err(missing)?);
    let filter = Filter {
        game: game.map(|game| game.name),
        player: paging.player,
        tournament: paging.tournament,
        before: paging.before,
    };
    let records = site.query(move |reader| reader.matches(&filter, limit + 1)).await?;
    let page = &records[..records.len().min(limit as usize)];
    let next = page.last().filter(|_| records.len() > page.len()).map(|last| last.id);
    Ok(json!({ "matches": page.iter().map(Record::to_json).collect::<Value>(), "next": next }).into())
}

pub async fn one_match(State(site): Shared, id: Given<u64>) -> Answer {
    let Path(id) = id?;
    match site.hub.live_match(id) {
        Some(live) => Ok(live.to_json().into()),
        None => Ok(site.record(id).await?.to_json().into()),
    }
}

pub async fn frames(State(site): Shared, id: Given<u64>, asked: Asked) -> Answer {
    let (Path(id), from) = (id?, asked?.from);
    let Some(live) = site.hub.live_match(id) else {
        let replay = async {
            let (record, journal) = (site.record(id).await?, site.query(move |reader| reader.journal(id)).await?);
            let page = site
                .hub
                .spectating
                .run(move || stored_frames(&record, &journal, from..from.saturating_add(PAGE)))
                .await;
            Ok(Body(page.ok_or_else(failed)?.map_err(anyhow::Error::from)?.into()))
        };
        return site.cache.lasting(format!("frames {id} {from}"), replay).await;
    };
    let follow = async {
        let page = site.hub.spectating.run(move || live.frames(from)).await.ok_or_else(failed)?;
        Ok(page.map_or_else(
            || json!({ "live": true, "hidden": true, "from": 0, "total": 0, "frames": [] }).into(),
            |page| Body(page.into()),
        ))
    };
    site.cache.fresh(format!("live {id} {from}"), follow).await
}

pub async fn ratings(State(site): Shared, game: Given<String>, asked: Asked) -> Answer {
    let (game, Query(paging)) = (games::find(&game?).map_err(missing)?.name, asked?);
    let (from, limit) = (paging.from as u64, paging.limit());
    let mut ladder = site.query(move |reader| reader.ladder(game, from, limit + 1)).await?;
    let next = ladder.pop_if(|last| last.rank > from + limit).map(|_| from + limit);
    Ok(json!({ "game": game, "ratings": ladder, "next": next }).into())
}

pub async fn player(State(site): Shared, name: Given<Name>) -> Answer {
    let Path(name) = name?;
    let profile = site.query(move |reader| {
        let games = GAMES
            .iter()
            .filter_map(|game| reader.profile(&name, game.name).transpose())
            .collect::<anyhow::Result<Vec<_>>>()?;
        Ok(reader.registered(&name)?.map(|name| json!({ "name": name, "games": games })))
    });
    Ok(profile.await?.ok_or_else(|| missing("no player has registered that name"))?.into())
}

pub async fn tournaments(State(site): Shared, asked: Asked) -> Answer {
    let Query(paging) = asked?;
    let (page, next) = site.hub.headlines(paging.from, paging.limit() as usize).await.ok_or_else(failed)?;
    Ok(json!({ "tournaments": page, "next": next }).into())
}

pub async fn tournament(State(site): Shared, name: Given<Name>, asked: Asked) -> Answer {
    let (Path(name), from) = (name?, asked?.from);
    let describe = async {
        let described = site
            .hub
            .director
            .with(name.clone(), move |tournament, _| Ok(tournament.to_json(from, MOST_LIMIT as usize)));
        Ok(described.await.map_err(missing)?.into())
    };
    site.cache.fresh(format!("tournament {name} {from}"), describe).await
}

pub async fn health(State(site): Shared) -> (StatusCode, String) {
    site.hub
        .store
        .trouble()
        .map_or((StatusCode::OK, "ok\n".into()), |trouble| (StatusCode::SERVICE_UNAVAILABLE, trouble + "\n"))
}

pub async fn metrics(State(site): Shared) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], site.hub.report_metrics())
}

impl Paging {
    fn limit(&self) -> u64 {
        self.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MOST_LIMIT)
    }
}

impl Site {
    pub async fn query<T: Send + 'static>(
        self: &Arc<Self>,
        query: impl FnOnce(&Reader) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let site = self.clone();
        Ok(self.queries.run(move || query(&site.reader.lock())).await.ok_or_else(failed)??)
    }

    async fn record(self: &Arc<Self>, id: u64) -> Result<Record, Problem> {
        self.query(move |reader| reader.record(id))
            .await?
            .ok_or_else(|| missing(format_args!("there is no match {id}, or it is no longer kept")))
    }
}

/// Those who ask for the same thing at the same time share one piece of work.
pub struct Cache {
    answers: quick_cache::sync::Cache<(String, u128), Body, BySize>,
    epoch: Instant,
}

#[derive(Clone)]
struct BySize;

impl quick_cache::Weighter<(String, u128), Body> for BySize {
    fn weight(&self, _: &(String, u128), body: &Body) -> u64 {
        body.0.len() as u64 + 256
    }
}

impl Cache {
    pub fn new() -> Self {
        // In shards, a page of frames would be too large for any of them.
        let options = quick_cache::OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(1024)
            .weight_capacity(CACHE_BYTES)
            .build();
        let answers = quick_cache::sync::Cache::with_options(
            options.expect("the options are valid"),
            BySize,
            Default::default(),
            Default::default(),
        );
        Self { answers, epoch: Instant::now() }
    }

    async fn lasting(&self, key: String, work: impl Future<Output = Answer>) -> Answer {
        self.answers.get_or_insert_async(&(key, 0), work).await
    }

    pub async fn fresh(&self, key: String, work: impl Future<Output = Answer>) -> Answer {
        self.answers.get_or_insert_async(&(key, self.epoch.elapsed().as_millis() / FRESH.as_millis()), work).await
    }
}

pub fn missing(why: impl Display) -> Problem {
    Problem(StatusCode::NOT_FOUND, why.to_string())
}

fn failed() -> Problem {
    Problem(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log says how".into())
}

impl From<Value> for Body {
    fn from(value: Value) -> Self {
        Self(value.to_string().into())
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}"))
    }
}

impl From<PathRejection> for Problem {
    fn from(rejection: PathRejection) -> Self {
        Self(rejection.status(), rejection.body_text())
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Self {
        Self(rejection.status(), rejection.body_text())
    }
}

impl IntoResponse for Body {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")], self.0).into_response()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, Body::from(json!({ "error": self.1 }))).into_response()
    }
}
