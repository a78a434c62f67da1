//! What the slots of one worker share.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use bytes::Bytes;
use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};
use tokio_util::sync::CancellationToken;

use super::sandbox::{self, Bubblewrap, Core, NoopBot};

const CACHE_BYTES: u64 = 256 << 20;
/// A scheduler that ends a job may signal a bot this long before or after it signals the worker.
const SIGNAL_SPREAD: Duration = Duration::from_secs(1);

pub struct Machine {
    pub(super) bubblewrap: Bubblewrap,
    /// One for each slot.
    pub cores: Vec<Core>,
    /// Cancelled when the worker is to finish what it has, and take no more.
    pub(super) leaving: CancellationToken,
    signalled_at: OnceLock<Instant>,
    /// Bots' archives, by their digest.
    pub(super) archives: Cache<String, Bytes, WeighByBytes>,
}

#[derive(Clone)]
pub(super) struct WeighByBytes;

impl Weighter<String, Bytes> for WeighByBytes {
    fn weight(&self, digest: &String, archive: &Bytes) -> u64 {
        (digest.len() + archive.len()) as u64
    }
}

impl Machine {
    /// Fails if sandboxes do not work here. `expose` lists paths that bots may read.
    pub async fn open(slots: Option<usize>, expose: &[PathBuf]) -> anyhow::Result<Arc<Self>> {
        // The cache has one shard, since an archive must fit into its shard.
        let cache_options = OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(1024)
            .weight_capacity(CACHE_BYTES)
            .build()?;
        let machine = Self {
            bubblewrap: Bubblewrap::new(expose)?,
            cores: sandbox::claim_cores(slots)?,
            leaving: CancellationToken::new(),
            signalled_at: OnceLock::new(),
            archives: Cache::with_options(
                cache_options,
                WeighByBytes,
                Default::default(),
                Default::default(),
            ),
        };
        machine.check_sandbox(0).await?;
        Ok(Arc::new(machine))
    }

    /// Makes the worker finish what it has, and take no more.
    pub fn leave(&self) {
        self.signalled_at.get_or_init(Instant::now);
        self.leaving.cancel();
    }

    /// Whether the worker is told to leave within [`SIGNAL_SPREAD`] of now, before or after. It may
    /// wait that long to find out.
    pub(super) async fn is_being_signalled(&self) -> bool {
        match self.signalled_at.get() {
            Some(moment) => moment.elapsed() <= SIGNAL_SPREAD,
            None => tokio::time::timeout(SIGNAL_SPREAD, self.leaving.cancelled())
                .await
                .is_ok(),
        }
    }

    pub(super) async fn check_sandbox(&self, slot: usize) -> anyhow::Result<()> {
        NoopBot::new()?
            .run(&self.bubblewrap, self.cores[slot].number)
            .await
            .context(
                "bots cannot be hosted here, since they never run without a sandbox. It needs \
                 bubblewrap, and user namespaces that this user may make; docs/hosting.md says \
                 how to allow them",
            )
    }
}
