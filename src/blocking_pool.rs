//! Work that is too slow for the network threads.

use std::num::NonZeroUsize;
use std::sync::Arc;

use tokio::sync::Semaphore;

/// Runs a bounded number of jobs at a time on other threads, in the order in which they came.
#[derive(Clone)]
pub struct BlockingPool {
    permits: Arc<Semaphore>,
}

impl BlockingPool {
    pub fn new(threads: NonZeroUsize) -> Self {
        Self {
            permits: Arc::new(Semaphore::new(threads.get().min(Semaphore::MAX_PERMITS))),
        }
    }

    pub fn single() -> Self {
        Self::new(NonZeroUsize::MIN)
    }

    /// Returns `None` if the job panicked.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let permit = self.permits.clone().acquire_owned().await;
        let work = move || {
            // The permit goes with the job, which runs on even if its caller stops waiting.
            let _permit = permit;
            job()
        };
        tokio::task::spawn_blocking(work).await.ok()
    }
}
