//! The JSON routes. `docs/web.md` describes them.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use matchline_protocol::Name;
use serde::Deserialize;
use serde_json::json;

use super::Shared;
use super::answer::{Answer, Body, Problem, failed, missing};
use crate::games::{self, GAMES};
use crate::runner::Record;
use crate::spectate::{PAGE, stored_frames};
use crate::store::Filter;

const DEFAULT_LIMIT: u64 = 50;
const MOST_LIMIT: u64 = 1000;

type Given<T> = Result<Path<T>, PathRejection>;
type Asked = Result<Query<Paging>, QueryRejection>;

#[derive(Deserialize)]
pub struct Paging {
    limit: Option<u64>,
    #[serde(default)]
    from: usize,
    before: Option<u64>,
    #[serde(default)]
    live: bool,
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
    let mut page: Vec<_> = match paging.live {
        true => site.hub.live_matches(&filter, limit as usize + 1).iter().map(|live| live.to_json()).collect(),
        false => {
            site.query(move |reader| reader.matches(&filter, limit + 1)).await?.iter().map(Record::to_json).collect()
        }
    };
    let has_more = page.len() > limit as usize;
    page.truncate(limit as usize);
    let next = page.last().filter(|_| has_more).map(|last| &last["match"]);
    Ok(json!({ "matches": page, "next": next }).into())
}

pub async fn one_match(State(site): Shared, id: Given<u64>) -> Answer {
    let Path(id) = id?;
    match site.hub.live_match(id) {
        Some(live) => Ok(live.to_json().into()),
        None => Ok(site.query(move |reader| reader.record(id)).await?.ok_or_else(|| no_match(id))?.to_json().into()),
    }
}

pub async fn frames(State(site): Shared, id: Given<u64>, asked: Asked) -> Answer {
    let (Path(id), from) = (id?, asked?.from);
    let Some(live) = site.hub.live_match(id) else {
        let replay = async {
            let film =
                move |record, journal: &str| Ok(stored_frames(&record, journal, from..from.saturating_add(PAGE))?);
            Ok(Body(site.hub.replay(id, film).await?.ok_or_else(|| no_match(id))?.into()))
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
    Ok(site.headlines(paging.from, paging.limit() as usize).await?.into())
}

pub async fn tournament(State(site): Shared, name: Given<Name>, asked: Asked) -> Answer {
    let (Path(name), from) = (name?, asked?.from);
    let key = format!("tournament {name} {from}");
    let describe = site.ask_director(move |tournaments| {
        let tournament = tournaments.iter().find(|tournament| tournament.plan.name == name);
        Ok(tournament
            .ok_or_else(|| missing(format_args!("there is no tournament {name}")))?
            .to_json(from, MOST_LIMIT as usize))
    });
    site.cache.fresh(key, async { describe.await?.map(Body::from) }).await
}

pub async fn health(State(site): Shared) -> (StatusCode, String) {
    site.hub
        .store
        .trouble()
        .map_or((StatusCode::OK, "ok\n".into()), |trouble| (StatusCode::SERVICE_UNAVAILABLE, trouble + "\n"))
}

pub async fn metrics(State(site): Shared) -> Result<impl IntoResponse, Problem> {
    let Body(text) = site.cache.fresh("metrics".into(), async { Ok(Body(site.hub.report_metrics().into())) }).await?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}

impl Paging {
    fn limit(&self) -> u64 {
        self.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MOST_LIMIT)
    }
}

fn no_match(id: u64) -> Problem {
    missing(format_args!("there is no match {id}: it has not begun, was cut off by a crash, or is no longer kept"))
}
