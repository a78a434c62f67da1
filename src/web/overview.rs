//! What is going on at the moment, once or as a stream.

use std::collections::BTreeMap;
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
    let tournaments = for_the_home_page(site.server.headlines(&viewer));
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

/// Keeps the newest, but lets none of them push out the next to start, or the latest under way.
fn for_the_home_page(newest_first: Vec<Arc<Headline>>) -> Vec<Arc<Headline>> {
    let all = || newest_first.iter().enumerate();
    let under_way = all().find(|(_, it)| matches!(it.state, Phase::Running | Phase::Paused));
    let next = all()
        .filter(|(_, it)| it.state == Phase::Open)
        .min_by_key(|(_, it)| it.expected_start_ms.unwrap_or(i64::MAX));
    let mut kept = BTreeMap::new();
    for (place, headline) in under_way.into_iter().chain(next).chain(all()) {
        if kept.len() < MOST_TOURNAMENTS {
            kept.insert(place, headline.clone());
        }
    }
    kept.into_values().collect()
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::tournament::{Format, Plan, Tournament};

    #[test]
    fn newer_tournaments_leave_room_for_the_next_and_for_one_under_way() {
        let headline = |name: &str, state, expected_start_ms| {
            let plan = Plan::new(name.parse().unwrap(), "pentago", Format::Swiss);
            let open = Tournament::create(plan, &Default::default(), Instant::now()).unwrap();
            Arc::new(Headline {
                state,
                expected_start_ms,
                ..open.headline()
            })
        };
        let weeks = (1..=9).rev();
        let mut all: Vec<_> = weeks
            .map(|week| headline(&format!("week{week}"), Phase::Finished, None))
            .collect();
        all.extend([
            headline("later", Phase::Open, Some(2)),
            headline("league", Phase::Running, None),
            headline("sooner", Phase::Open, Some(1)),
            headline("abandoned", Phase::Paused, None),
        ]);
        let kept = for_the_home_page(all);
        let names: Vec<_> = kept.iter().map(|it| it.plan.name.as_str()).collect();
        assert_eq!(
            names.join(" "),
            "week9 week8 week7 week6 week5 week4 league sooner"
        );
    }
}
