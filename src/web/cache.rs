//! Answers that many spectators ask for.

use std::time::{Duration, Instant};

use super::answer::{Answer, Body};

const CACHE_BYTES: u64 = 48 << 20;
/// How old an answer about something that changes may be. However many ask, it is worked out only this often.
const FRESH: Duration = Duration::from_millis(250);

/// Those who ask for the same thing at the same time share one piece of work.
pub struct Cache {
    answers: quick_cache::sync::Cache<(String, u128), Body, BySize>,
    epoch: Instant,
}

#[derive(Clone)]
struct BySize;

impl quick_cache::Weighter<(String, u128), Body> for BySize {
    fn weight(&self, _: &(String, u128), body: &Body) -> u64 {
        body.0.len() as u64 + 256
    }
}

impl Cache {
    pub fn new() -> Self {
        // In shards, a page of frames would be too large for any of them.
        let options = quick_cache::OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(1024)
            .weight_capacity(CACHE_BYTES)
            .build();
        let answers = quick_cache::sync::Cache::with_options(
            options.expect("the options are valid"),
            BySize,
            Default::default(),
            Default::default(),
        );
        Self { answers, epoch: Instant::now() }
    }

    pub async fn lasting(&self, key: String, work: impl Future<Output = Answer>) -> Answer {
        self.answers.get_or_insert_async(&(key, 0), work).await
    }

    pub async fn fresh(&self, key: String, work: impl Future<Output = Answer>) -> Answer {
        self.answers.get_or_insert_async(&(key, self.epoch.elapsed().as_millis() / FRESH.as_millis()), work).await
    }
}
