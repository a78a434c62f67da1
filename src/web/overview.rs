//! What is going on at the moment, once or as a stream.

use std::convert::Infallible;
use std::iter;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use futures::StreamExt;
use serde::Serialize;

use super::downloads;
use super::response::{ApiResult, Body, json};
use super::sources::{Site, SiteState};
use crate::hosting::Language;
use crate::runner::MatchSummary;
use crate::server::Activity;
use crate::tournament::Headline;

const MOST_TOURNAMENTS: usize = 8;
const EVENT_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Serialize)]
struct Overview {
    #[serde(flatten)]
    activity: Activity,
    recent: Vec<MatchSummary>,
    tournaments: Vec<Arc<Headline>>,
    downloads: Vec<downloads::Download>,
}

#[derive(Serialize)]
struct Hosting {
    /// Absent if the server hosts no bots.
    languages: Option<Vec<Language>>,
}

pub async fn hosting(State(site): SiteState) -> ApiResult {
    let languages = site.server.languages();
    Ok(json(&Hosting { languages }))
}

pub async fn once(State(site): SiteState) -> ApiResult {
    site.cache
        .short_lived("overview".into(), overview(&site))
        .await
}

/// Each event is a whole overview, made only when the last has been taken, so nothing piles up for
/// a slow reader.
pub async fn stream(State(site): SiteState) -> impl IntoResponse {
    let pauses = iter::once(Duration::ZERO).chain(iter::repeat(EVENT_INTERVAL));
    let events = futures::stream::iter(pauses).filter_map(move |pause| {
        let site = site.clone();
        async move {
            tokio::time::sleep(pause).await;
            let Body(overview) = once(State(site)).await.ok()?;
            let event = Event::default().data(str::from_utf8(&overview).ok()?);
            Some(Ok::<_, Infallible>(event))
        }
    });
    // Without this header, nginx holds events back until its buffer is full.
    ([("x-accel-buffering", "no")], Sse::new(events))
}

async fn overview(site: &Arc<Site>) -> ApiResult {
    let recent = site.query(|reader| reader.recently_ended()).await?;
    let downloads = downloads::list(site).await?;
    let mut tournaments = site.server.headlines();
    tournaments.truncate(MOST_TOURNAMENTS);
    let recent = site.server.summaries(&recent);
    Ok(json(&Overview {
        activity: site.server.activity(),
        recent,
        tournaments,
        downloads,
    }))
}
