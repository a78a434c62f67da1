//! The routes behind the console: the command line's orders, and what it reads from the records.

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::caller::Caller;
use super::request::{PagingResult, PathResult, QueryResult, read_json};
use super::response::{ApiError, ApiResult, attachment, bad_request, json};
use super::sources::SiteState;
use crate::access::Viewer;
use crate::class;
use crate::store::VersionSummary;

/// A class list comes in base64.
const MOST_ORDER_BYTES: usize = class::MOST_BYTES as usize * 3 / 2;
const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

#[derive(Deserialize)]
pub struct MarksQuery {
    #[serde(default)]
    format: SheetFormat,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SheetFormat {
    #[default]
    Csv,
    Xlsx,
    Json,
}

/// One player's bot in one game.
#[derive(Serialize)]
struct BotRow<'a> {
    latest: &'a VersionSummary,
    in_play: Option<u32>,
}

pub async fn give_order(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
    viewer: Viewer,
    body: axum::body::Body,
) -> ApiResult {
    viewer.ensure_staff()?;
    let order = read_json(body, MOST_ORDER_BYTES).await?;
    let reply = site
        .server
        .organiser()
        .carry_out(order, caller.author()?)
        .await;
    Ok(json(&json!({ "reply": reply.map_err(bad_request)? })))
}

pub async fn order_log(State(site): SiteState, viewer: Viewer, paging: PagingResult) -> ApiResult {
    let Query(paging) = paging?;
    let (from, limit) = (paging.from as u64, paging.limit());
    let mut orders = site
        .query(move |reader| reader.staff_orders(&viewer, from, limit + 1))
        .await?;
    let next = (orders.len() as u64 > limit).then(|| from + limit);
    orders.truncate(limit as usize);
    Ok(json(&json!({ "orders": orders, "next": next })))
}

pub async fn players(State(site): SiteState, viewer: Viewer) -> ApiResult {
    viewer.ensure_staff()?;
    let allows_registration = site.server.config().accounts.allows_registration();
    let reading = site.long_query(move |reader| {
        Ok(json(&json!({
            "players": class::players(reader, &viewer)?,
            "registration": allows_registration.then_some(reader.registration_open()?),
            "publishes_display_names": reader.publishes_display_names()?,
        })))
    });
    Ok(reading.await?)
}

pub async fn bots(State(site): SiteState, viewer: Viewer) -> ApiResult {
    viewer.ensure_staff()?;
    let reading = site.long_query(move |reader| {
        let versions = reader.versions(None, &viewer)?;
        let mut bots = Vec::new();
        for of_one_bot in versions.chunk_by(VersionSummary::is_of_same_bot) {
            let in_play = of_one_bot.iter().find(|it| it.in_play).map(|it| it.version);
            bots.extend(of_one_bot.last().map(|latest| BotRow { latest, in_play }));
        }
        Ok(json(&json!({ "bots": bots })))
    });
    Ok(reading.await?)
}

pub async fn workers(State(site): SiteState, viewer: Viewer) -> ApiResult {
    viewer.ensure_staff()?;
    Ok(json(&site.server.workers()))
}

pub async fn marks(
    State(site): SiteState,
    viewer: Viewer,
    name: PathResult<Name>,
    query: QueryResult<MarksQuery>,
) -> Result<Response, ApiError> {
    viewer.ensure_staff()?;
    let (Path(name), Query(MarksQuery { format })) = (name?, query?);
    let writing = site.long_query(move |reader| {
        let sheet = class::marks(reader, &name, &viewer)?;
        let file = |kind, extension| attachment(kind, &format!("{name}-marks.{extension}"));
        Ok(match format {
            SheetFormat::Csv => {
                (file("text/csv; charset=utf-8", "csv"), sheet.to_csv()).into_response()
            }
            SheetFormat::Xlsx => (file(XLSX, "xlsx"), sheet.to_xlsx()?).into_response(),
            SheetFormat::Json => json(&sheet).into_response(),
        })
    });
    writing.await.map_err(bad_request)
}
