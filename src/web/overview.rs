//! What is going on at the moment, once or as a stream.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::sse::{Event, Sse};
use futures::{Stream, StreamExt};
use serde_json::{Value, json};

use super::Site;
use super::api::{Answer, Shared};
use crate::games::GAMES;
use crate::runner::Record;
use crate::store::Filter;

pub const DOWNLOADS: &str = "downloads";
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
    let folder = site.hub.config.data().join(DOWNLOADS);
    let (recent, downloads) =
        site.query(move |reader| Ok((reader.matches(&Filter::default(), RECENT)?, downloads(&folder)))).await?;
    let mut overview = site.hub.activity();
    overview["recent"] = recent.iter().map(Record::to_json).collect();
    overview["downloads"] = downloads.into();
    overview["games"] = GAMES.iter().map(|game| json!({ "name": game.name, "summary": game.summary })).collect();
    overview["tournaments"] = json!(site.hub.headlines(0, TOURNAMENTS).await.unwrap_or_default().0);
    Ok(overview.into())
}

fn downloads(folder: &std::path::Path) -> Vec<Value> {
    let file = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        Some((name, entry.path().metadata().ok().filter(|metadata| metadata.is_file())?.len()))
    };
    let mut files: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(file).collect();
    files.sort();
    files.into_iter().map(|(name, bytes)| json!({ "name": name, "bytes": bytes })).collect()
}
