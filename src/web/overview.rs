//! What is going on at the moment, once or as a stream.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use futures::StreamExt;
use serde::Serialize;

use super::answer::{Answer, Body, json};
use super::downloads;
use super::sources::{Shared, Site};
use crate::runner::{MatchSummary, Record};
use crate::server::Activity;
use crate::tournament::Headline;

const TOURNAMENTS: usize = 8;
const BEAT: Duration = Duration::from_secs(1);

#[derive(Serialize)]
struct Overview {
    #[serde(flatten)]
    activity: Activity,
    recent: Vec<MatchSummary>,
    tournaments: Vec<Arc<Headline>>,
    downloads: Vec<downloads::File>,
}

pub async fn once(State(site): Shared) -> Answer {
    site.cache.fresh("overview".into(), overview(&site)).await
}

/// Each event is a whole overview, made only when the last has been taken, so nothing piles up for
/// a slow reader.
pub async fn stream(State(site): Shared) -> impl IntoResponse {
    let pauses = futures::stream::iter([Duration::ZERO].into_iter().chain(std::iter::repeat(BEAT)));
    let events = pauses.filter_map(move |pause| {
        let site = site.clone();
        async move {
            tokio::time::sleep(pause).await;
            let Body(overview) = once(State(site)).await.ok()?;
            Some(Ok::<_, Infallible>(
                Event::default().data(str::from_utf8(&overview).ok()?),
            ))
        }
    });
    // Without this header, nginx holds events back until its buffer is full.
    ([("x-accel-buffering", "no")], Sse::new(events))
}

async fn overview(site: &Arc<Site>) -> Answer {
    let recent = site.query(|reader| reader.recently_ended()).await?;
    let downloads = downloads::list(site).await?;
    let mut tournaments = site.server.headlines();
    tournaments.truncate(TOURNAMENTS);
    let recent = recent.iter().map(Record::summary).collect();
    Ok(json(&Overview {
        activity: site.server.activity(),
        recent,
        tournaments,
        downloads,
    }))
}
