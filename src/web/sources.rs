//! Where the site gets its facts, one piece of work at a time from each.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::answer::{Problem, failed};
use super::cache::Cache;
use crate::lanes::Lanes;
use crate::server::Hub;
use crate::store::Reader;
use crate::tournament::Tournament;

pub struct Site {
    pub hub: Arc<Hub>,
    pub cache: Cache,
    reader: Mutex<Reader>,
    /// For the database. Replays take longer, and have lanes of their own in the hub.
    queries: Lanes,
    errands: Lanes,
}

pub type Shared = axum::extract::State<Arc<Site>>;

impl Site {
    pub fn open(hub: Arc<Hub>) -> anyhow::Result<Self> {
        let reader = Reader::open(hub.config.data())?.into();
        Ok(Self { hub, cache: Cache::new(), reader, queries: Lanes::single(), errands: Lanes::single() })
    }

    pub async fn query<T: Send + 'static>(
        self: &Arc<Self>,
        query: impl FnOnce(&Reader) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let site = self.clone();
        Ok(self.queries.run(move || query(&site.reader.lock())).await.ok_or_else(failed)??)
    }

    /// A page of the tournaments, the newest first.
    pub async fn headlines(&self, from: usize, limit: usize) -> Result<Value, Problem> {
        self.ask_director(move |tournaments| {
            let page: Vec<_> = tournaments.iter().rev().skip(from).take(limit).map(Tournament::headline).collect();
            json!({ "tournaments": page, "next": from.checked_add(limit).filter(|&next| next < tournaments.len()) })
        })
        .await
    }

    /// The director has one spectator's errand at a time, so that the players' errands never queue behind many.
    pub async fn ask_director<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&[Tournament]) -> T + Send + 'static,
    ) -> Result<T, Problem> {
        let hub = self.hub.clone();
        let ask = move || hub.director.ask(|tournaments| errand(tournaments)).blocking_recv().ok();
        self.errands.run(ask).await.flatten().ok_or_else(failed)
    }
}
