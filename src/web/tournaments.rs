//! The routes under `/api/tournaments`. `docs/web.md` describes them.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use matchline_protocol::Name;
use serde::Serialize;

use super::request::{PagingResult, PathResult, QueryResult};
use super::response::{ApiResult, Body, json, not_found};
use super::sources::SiteState;
use crate::access::Viewer;
use crate::tournament::{Headline, ReportQuery};

#[derive(Serialize)]
struct TournamentPage<'a> {
    tournaments: Vec<&'a Arc<Headline>>,
    next: Option<usize>,
}

pub async fn list(State(site): SiteState, viewer: Viewer, paging: PagingResult) -> ApiResult {
    let Query(paging) = paging?;
    let limit = paging.limit() as usize;
    let all = site.server.headlines(&viewer);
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
    viewer: Viewer,
    name: PathResult<Name>,
    query: QueryResult<ReportQuery>,
) -> ApiResult {
    let Path(name) = name?;
    let Query(query) = query?;
    let access = viewer.ensure_tournament(&name)?;
    let key = format!("tournament {name} {access:?} {query:?}");
    let describe = async {
        match site.server.tournament(&name, access, query).await? {
            Some(report) => Ok(Body(report.into())),
            None => Err(not_found(format_args!("there is no tournament {name}"))),
        }
    };
    site.cache.short_lived(key, describe).await
}
