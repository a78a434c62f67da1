//! What every route shares: the server's handle, the database, the cache and the thread pools.

use std::sync::Arc;

use anyhow::Context;
use parking_lot::Mutex;

use super::cache::ResponseCache;
use super::response::{ApiError, internal_error, not_found};
use super::transfers::Transfers;
use crate::blocking_pool::BlockingPool;
use crate::games::Game;
use crate::server::ServerHandle;
use crate::store::Reader;

pub struct Site {
    pub server: ServerHandle,
    pub cache: ResponseCache,
    reader: Mutex<Reader>,
    /// Runs the database's queries. Replays take longer, and have a pool of their own.
    queries: BlockingPool,
    /// Packs games' archives, and parses their READMEs.
    pub game_files: BlockingPool,
    /// For reads that take too long for `queries`: versions' files, and marks.
    long_queries: BlockingPool,
    pub transfers: Transfers,
}

pub type SiteState = axum::extract::State<Arc<Site>>;

impl Site {
    pub fn open(server: ServerHandle) -> anyhow::Result<Self> {
        let reader = Reader::open(server.config().data())?.into();
        Ok(Self {
            server,
            cache: ResponseCache::new(),
            reader,
            queries: BlockingPool::single(),
            game_files: BlockingPool::single(),
            long_queries: BlockingPool::single(),
            transfers: Transfers::default(),
        })
    }

    pub fn served(&self, game: &str) -> Result<&'static Game, ApiError> {
        self.server.config().catalogue.find(game).map_err(not_found)
    }

    /// Its errors are left for the route to judge.
    pub async fn long_query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Reader) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let folder = self.server.config().data().to_owned();
        let result = self
            .long_queries
            .run(move || query(&Reader::open(&folder)?));
        result
            .await
            .context("the server failed; its log says how")?
    }

    pub async fn query<T: Send + 'static>(
        self: &Arc<Self>,
        query: impl FnOnce(&Reader) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, ApiError> {
        let site = self.clone();
        let result = self.queries.run(move || query(&site.reader.lock())).await;
        Ok(result.ok_or_else(internal_error)??)
    }
}
