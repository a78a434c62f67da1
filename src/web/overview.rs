//! What is going on at the moment, once or as a stream.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::sse::{Event, Sse};
use futures::{Stream, StreamExt};

use super::answer::Answer;
use super::{Shared, Site, downloads};
use crate::runner::Record;
use crate::store::Filter;

const RECENT: u64 = 12;
const TOURNAMENTS: usize = 8;
const BEAT: Duration = Duration::from_secs(1);

pub async fn once(State(site): Shared) -> Answer {
    site.cache.fresh("overview".into(), overview(&site)).await
}

/// Each event is a whole overview, made only when the last has been taken, so nothing piles up for a slow reader.
pub async fn stream(State(site): Shared) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let pauses = futures::stream::iter([Duration::ZERO].into_iter().chain(std::iter::repeat(BEAT)));
    Sse::new(pauses.filter_map(move |pause| {
        let site = site.clone();
        async move {
            tokio::time::sleep(pause).await;
            Some(Ok(Event::default().data(str::from_utf8(&once(State(site)).await.ok()?.0).ok()?)))
        }
    }))
}

async fn overview(site: &Arc<Site>) -> Answer {
    let recent = site.query(|reader| reader.matches(&Filter::default(), RECENT)).await?;
    let (files, mut tournaments) = (downloads::list(site).await?, site.headlines(0, TOURNAMENTS).await?);
    let mut overview = site.hub.activity();
    overview["recent"] = recent.iter().map(Record::to_json).collect();
    overview["downloads"] = serde_json::json!(files);
    overview["tournaments"] = tournaments["tournaments"].take();
    Ok(overview.into())
}
