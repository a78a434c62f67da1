//! Waiting for a change to be durable.

use tokio::sync::{oneshot, watch};

use super::health::Health;
use crate::rating::Rating;

/// Lets the sender of a change wait until it is stored. Each method that waits returns the new
/// ratings of a rated match, and none for any other change. Dropping a receipt does not take the
/// change back.
pub struct Receipt {
    /// `None` once it is known that the change is lost.
    stored: Option<oneshot::Receiver<Vec<Rating>>>,
    health: watch::Receiver<Health>,
}

impl Receipt {
    pub(super) fn new(
        stored: oneshot::Receiver<Vec<Rating>>,
        health: watch::Receiver<Health>,
    ) -> Self {
        Self {
            stored: Some(stored),
            health,
        }
    }

    /// Fails as soon as the change is held up or lost, and says why. A change that is held up is
    /// still being tried.
    pub async fn stored_or_stuck(&mut self) -> Result<Vec<Rating>, String> {
        let mut health = self.health.clone();
        let trouble = async move {
            let health = health
                .wait_for(|health| health.trouble().is_some())
                .await
                .ok()?;
            health.trouble().map(String::from)
        };
        tokio::select! {
            biased;
            result = self.wait() => result,
            Some(why) = trouble => Err(why),
        }
    }

    /// Waits through any trouble that may pass. Fails, and says why, if the writer ends without
    /// storing the change.
    pub async fn stored_or_lost(mut self) -> Result<Vec<Rating>, String> {
        self.wait().await
    }

    /// As [`Self::stored_or_lost`], for tests and benchmarks.
    ///
    /// # Panics
    ///
    /// If the change is lost, since nobody may act as if it were stored.
    #[cfg(any(test, feature = "probes"))]
    pub async fn stored(self) -> Vec<Rating> {
        self.stored_or_lost()
            .await
            .unwrap_or_else(|why| panic!("a change is not stored: {why}"))
    }

    async fn wait(&mut self) -> Result<Vec<Rating>, String> {
        if let Some(stored) = &mut self.stored
            && let Ok(ratings) = stored.await
        {
            return Ok(ratings);
        }
        self.stored = None;
        // The writer drops the waiting changes a moment before it reports why, so wait for that
        // report.
        let _ = self.health.wait_for(Health::has_ended).await;
        let health = self.health.borrow();
        let why = health.trouble();
        Err(why.unwrap_or("the server has closed its database").into())
    }
}
