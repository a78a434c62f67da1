//! Where the site gets its facts.

use std::sync::Arc;

use parking_lot::Mutex;

use super::answer::{Problem, failed};
use super::cache::Cache;
use crate::blocking_pool::BlockingPool;
use crate::server::ServerHandle;
use crate::store::Reader;

pub struct Site {
    pub server: ServerHandle,
    pub cache: Cache,
    reader: Mutex<Reader>,
    /// For the database. Replays take longer, and have a pool of their own.
    queries: BlockingPool,
    /// For games' archives and READMEs.
    pub game_files: BlockingPool,
}

pub type Shared = axum::extract::State<Arc<Site>>;

impl Site {
    pub fn open(server: ServerHandle) -> anyhow::Result<Self> {
        let reader = Reader::open(server.config().data())?.into();
        Ok(Self {
            server,
            cache: Cache::new(),
            reader,
            queries: BlockingPool::single(),
            game_files: BlockingPool::single(),
        })
    }

    pub async fn query<T: Send + 'static>(
        self: &Arc<Self>,
        query: impl FnOnce(&Reader) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let site = self.clone();
        Ok(self
            .queries
            .run(move || query(&site.reader.lock()))
            .await
            .ok_or_else(failed)??)
    }
}
