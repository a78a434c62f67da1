//! The routes under `/api/tournaments`. `docs/web.md` describes them.

use std::sync::Arc;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use matchline_protocol::Name;
use serde::Serialize;

use super::request::{PagingResult, PathResult};
use super::response::{ApiResult, Body, json, not_found};
use super::sources::SiteState;
use crate::tournament::{Headline, ReportQuery};

#[derive(Serialize)]
struct TournamentPage<'a> {
    tournaments: Vec<&'a Arc<Headline>>,
    next: Option<usize>,
}

pub async fn list(State(site): SiteState, paging: PagingResult) -> ApiResult {
    let Query(paging) = paging?;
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

pub async fn one_tournament(
    State(site): SiteState,
    name: PathResult<Name>,
    query: Result<Query<ReportQuery>, QueryRejection>,
) -> ApiResult {
    let Path(name) = name?;
    let Query(query) = query?;
    let key = format!("tournament {name} {query:?}");
    let describe = async {
        match site.server.tournament(&name, query).await? {
            Some(report) => Ok(Body(report.into())),
            None => Err(not_found(format_args!("there is no tournament {name}"))),
        }
    };
    site.cache.short_lived(key, describe).await
}
