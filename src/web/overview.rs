//! What is going on at the moment, once or as a stream.

use std::convert::Infallible;
use std::iter;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use futures::StreamExt;
use serde::Serialize;

use super::caller::Caller;
use super::downloads;
use super::response::{ApiResult, Body, json};
use super::sources::{Site, SiteState};
use crate::access::Viewer;
use crate::hosting::Language;
use crate::runner::MatchSummary;
use crate::server::Activity;
use crate::tournament::{Headline, Phase};
use crate::upload::{PRESETS, Preset};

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
    presets: &'static [Preset],
    upload_bytes: u64,
    disk_bytes: u64,
}

pub async fn hosting(State(site): SiteState) -> ApiResult {
    let limits = site.server.config().hosting.size_limits();
    Ok(json(&Hosting {
        languages: site.server.languages(),
        presets: &PRESETS,
        upload_bytes: limits.packed_bytes,
        disk_bytes: limits.unpacked_bytes,
    }))
}

pub async fn once(State(site): SiteState, viewer: Viewer) -> ApiResult {
    let key = format!("overview {}", viewer.cache_key());
    site.cache.short_lived(key, overview(&site, viewer)).await
}

/// Each event is a whole overview, made only when the last has been taken, so nothing piles up for
/// a slow reader. The stream ends with its caller's session.
pub async fn stream(
    State(site): SiteState,
    Extension(caller): Extension<Caller>,
) -> impl IntoResponse {
    let pauses = iter::once(Duration::ZERO).chain(iter::repeat(EVENT_INTERVAL));
    let events = futures::stream::iter(pauses).scan((), move |(), pause| {
        let site = site.clone();
        async move {
            tokio::time::sleep(pause).await;
            let identity = match caller.credential {
                Some(credential) => Some(site.server.identify(credential)?),
                None => None,
            };
            let viewer = site.server.viewer(identity);
            let Body(overview) = once(State(site), viewer).await.ok()?;
            let event = Event::default().data(str::from_utf8(&overview).ok()?);
            Some(Ok::<_, Infallible>(event))
        }
    });
    // Without this header, nginx holds events back until its buffer is full.
    ([("x-accel-buffering", "no")], Sse::new(events))
}

async fn overview(site: &Arc<Site>, viewer: Viewer) -> ApiResult {
    let activity = site.server.activity(&viewer);
    let mut tournaments = site.server.headlines(&viewer);
    tournaments.sort_by_key(|headline| by_urgency(headline));
    tournaments.truncate(MOST_TOURNAMENTS);
    let recent = site
        .query(move |reader| reader.recently_ended(&viewer))
        .await?;
    let downloads = downloads::list(site).await?;
    Ok(json(&Overview {
        activity,
        recent,
        tournaments,
        downloads,
    }))
}

/// Newer tournaments must not push the one that is under way, or the next, off the home page.
fn by_urgency(headline: &Headline) -> (u8, i64) {
    let group = match headline.state {
        Phase::Running | Phase::Paused => 0,
        Phase::Open => 1,
        Phase::Finished | Phase::Cancelled => 2,
    };
    (group, headline.expected_start_ms.unwrap_or(i64::MAX))
}
