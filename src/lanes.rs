//! Work that is too slow for the network threads.

use std::num::NonZeroUsize;
use std::sync::Arc;

use tokio::sync::Semaphore;

/// Runs a bounded number of jobs at a time on other threads, in the order in which they came.
#[derive(Clone)]
pub struct Lanes(Arc<Semaphore>);

impl Lanes {
    pub fn new(count: NonZeroUsize) -> Self {
        Self(Arc::new(Semaphore::new(count.get().min(Semaphore::MAX_PERMITS))))
    }

    pub fn single() -> Self {
        Self::new(NonZeroUsize::MIN)
    }

    /// `None` if the job panicked.
    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let lane = self.0.clone().acquire_owned().await;
        tokio::task::spawn_blocking(move || (job(), lane).0).await.ok()
    }
}
