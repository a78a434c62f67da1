//! What the slots of one worker share.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use bytes::Bytes;
use hashlink::LruCache;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::sandbox::{self, Bubblewrap, Core, Idler};

const CACHE_BYTES: usize = 256 << 20;
/// A scheduler that ends a job may signal a bot this long before or after it signals the worker.
const SIGNAL_SPREAD: Duration = Duration::from_secs(1);

pub struct Machine {
    pub(super) bubblewrap: Bubblewrap,
    /// One for each slot.
    pub cores: Vec<Core>,
    /// Cancelled when the worker is to finish what it has, and take no more.
    pub(super) leaving: CancellationToken,
    signalled_at: OnceLock<Instant>,
    cache: Mutex<Cache>,
}

/// Archives, by their digests.
struct Cache {
    archives: LruCache<String, Bytes>,
    bytes: usize,
}

impl Machine {
    /// Fails if sandboxes do not work here. Bots may read `expose`.
    pub async fn open(slots: Option<usize>, expose: &[PathBuf]) -> anyhow::Result<Arc<Self>> {
        let machine = Self {
            bubblewrap: Bubblewrap::new(expose)?,
            cores: sandbox::claim_cores(slots)?,
            leaving: CancellationToken::new(),
            signalled_at: OnceLock::new(),
            cache: Mutex::new(Cache {
                archives: LruCache::new_unbounded(),
                bytes: 0,
            }),
        };
        machine.probe(0).await?;
        Ok(Arc::new(machine))
    }

    pub fn leave(&self) {
        self.signalled_at.get_or_init(Instant::now);
        self.leaving.cancel();
    }

    /// Whether the worker is told to leave at about this moment. It may take that long to know.
    pub(super) async fn is_being_signalled(&self) -> bool {
        match self.signalled_at.get() {
            Some(moment) => moment.elapsed() <= SIGNAL_SPREAD,
            None => tokio::time::timeout(SIGNAL_SPREAD, self.leaving.cancelled())
                .await
                .is_ok(),
        }
    }

    pub(super) async fn probe(&self, slot: usize) -> anyhow::Result<()> {
        Idler::new()?
            .run(&self.bubblewrap, self.cores[slot].number)
            .await
            .context(
                "bots cannot be hosted here, since they never run without a sandbox. It needs \
                 bubblewrap, and user namespaces that this user may make; docs/hosting.md says \
                 how to allow them",
            )
    }

    pub(super) fn cached(&self, digest: &str) -> Option<Bytes> {
        self.cache.lock().archives.get(digest).cloned()
    }

    pub(super) fn keep(&self, digest: String, archive: Bytes) {
        let mut cache = self.cache.lock();
        cache.bytes += archive.len();
        cache.bytes -= cache
            .archives
            .insert(digest, archive)
            .map_or(0, |replaced| replaced.len());
        while cache.bytes > CACHE_BYTES
            && let Some((_, oldest)) = cache.archives.remove_lru()
        {
            cache.bytes -= oldest.len();
        }
    }
}
