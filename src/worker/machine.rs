//! What the slots of one worker share.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bytes::Bytes;
use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::sandbox::{self, Bubblewrap, Core};
use crate::hosting::Toolchain;

/// A scheduler that ends a job may signal a bot this long before or after it signals the worker.
const SIGNAL_SPREAD: Duration = Duration::from_secs(1);
/// The slots of a worker connect at about the same time, and share one survey.
const SURVEY_LIFE: Duration = Duration::from_secs(60);

pub struct Machine {
    pub(super) bubblewrap: Bubblewrap,
    /// The paths that bots may read, besides those that the server names.
    expose: Vec<PathBuf>,
    /// One for each slot.
    pub cores: Vec<Core>,
    /// Cancelled when the worker is to finish what it has, and take no more.
    pub(super) leaving: CancellationToken,
    signalled_at: OnceLock<Instant>,
    /// Bots' archives, by their digest.
    pub(super) archives: Cache<String, Bytes, WeighByBytes>,
    last_survey: Mutex<Option<Survey>>,
}

struct Survey {
    expose: Vec<PathBuf>,
    toolchains: Vec<Toolchain>,
    made: Instant,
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
    pub async fn open(
        slots: Option<usize>,
        expose: &[PathBuf],
        cache_bytes: u64,
    ) -> anyhow::Result<Arc<Self>> {
        // The cache has one shard, since an archive must fit into its shard.
        let cache_options = OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(1024)
            .weight_capacity(cache_bytes)
            .build()?;
        let machine = Self {
            bubblewrap: Bubblewrap::new()?,
            expose: expose.to_vec(),
            last_survey: Mutex::default(),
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
        for path in expose {
            sandbox::check_exposed(&machine.bubblewrap, path, machine.cores[0].number).await?;
        }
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
        sandbox::check_sandbox(&self.bubblewrap, self.cores[slot].number).await
    }

    /// All that bots may read, if the server names these paths.
    pub(super) fn exposed_with(&self, servers_paths: &[PathBuf]) -> Vec<PathBuf> {
        let others = servers_paths
            .iter()
            .filter(|path| path.exists() && !self.expose.contains(path));
        self.expose.iter().chain(others).cloned().collect()
    }

    /// Fails if a path of the server's is here, and bots could not read it.
    pub(super) async fn toolchains(
        &self,
        servers_paths: &[PathBuf],
        slot: usize,
    ) -> anyhow::Result<Vec<Toolchain>> {
        let expose = self.exposed_with(servers_paths);
        let mut last_survey = self.last_survey.lock().await;
        if let Some(survey) = &*last_survey
            && survey.expose == expose
            && survey.made.elapsed() < SURVEY_LIFE
        {
            return Ok(survey.toolchains.clone());
        }
        let core = self.cores[slot].number;
        for path in &expose[self.expose.len()..] {
            sandbox::check_exposed(&self.bubblewrap, path, core).await?;
        }
        let toolchains = sandbox::survey_toolchains(&self.bubblewrap, &expose, core)
            .await
            .inspect_err(|why| tracing::warn!("cannot tell which languages are here: {why:#}"))
            .unwrap_or_default();
        *last_survey = Some(Survey {
            expose,
            toolchains: toolchains.clone(),
            made: Instant::now(),
        });
        Ok(toolchains)
    }
}
