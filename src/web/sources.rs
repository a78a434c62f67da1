//! What every route shares: the server's handle, the database, the cache and the thread pools.

use std::sync::Arc;

use parking_lot::Mutex;

use super::cache::ResponseCache;
use super::response::{ApiError, internal_error};
use crate::blocking_pool::BlockingPool;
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
        })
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
