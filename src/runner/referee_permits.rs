//! Bounds how many referees' programs run at once, and keeps some of the places for tournaments.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::VenueKind;

pub struct RefereePermits {
    all: Arc<Semaphore>,
    /// A match outside a tournament needs one of these before it takes one of `all`. There are
    /// fewer of these, which keeps places free for tournaments.
    outside_tournaments: Arc<Semaphore>,
}

/// Dropping it frees the place.
pub struct RefereePermit {
    _held: Vec<OwnedSemaphorePermit>,
}

impl RefereePermits {
    pub fn new(most: usize) -> Self {
        let most = most.min(Semaphore::MAX_PERMITS);
        let kept_for_tournaments = if most > 1 { most.div_ceil(4) } else { 0 };
        Self {
            all: Semaphore::new(most).into(),
            outside_tournaments: Semaphore::new(most - kept_for_tournaments).into(),
        }
    }

    /// Waits for a place. The future joins the queue when it is first polled.
    pub fn wait(&self, venue: VenueKind) -> BoxFuture<'static, RefereePermit> {
        let needed = match venue {
            VenueKind::Tournament => vec![self.all.clone()],
            _ => vec![self.outside_tournaments.clone(), self.all.clone()],
        };
        let acquire = async move {
            let mut held = Vec::new();
            for semaphore in needed {
                held.push(semaphore.acquire_owned().await.expect("it is never closed"));
            }
            RefereePermit { _held: held }
        };
        acquire.boxed()
    }
}
