//! Caches the responses that many spectators ask for.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::response::{ApiError, ApiResult, Body};
use crate::spectate::Checkpoints;

const CACHE_BYTES: u64 = 48 << 20;
/// How long a response about something that changes may be reused.
const SHORT_LIFETIME: Duration = Duration::from_millis(250);
/// Responses are reused only once so much of that time has gone on working them out. So a quiet
/// site shows a change at once, and a crowd costs little more than one visitor.
const TIME_FOR_FRESH: Duration = Duration::from_millis(50);
/// What a quick response counts for, so that a crowd soon uses that time up.
const LEAST_COST: Duration = Duration::from_millis(3);

type CheckpointsByMatch = quick_cache::sync::Cache<u64, Arc<Checkpoints>, BySize>;
type Responses = quick_cache::sync::Cache<String, Body, BySize>;

/// Requests for the same key at the same time share one piece of work.
pub struct ResponseCache {
    permanent: Responses,
    checkpoints: CheckpointsByMatch,
    short_lived: Mutex<Arc<ShortLivedResponses>>,
}

/// These responses expire all at once, because most are never asked for again.
struct ShortLivedResponses {
    since: Instant,
    spent: Mutex<Duration>,
    responses: Responses,
}

impl ShortLivedResponses {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            since: Instant::now(),
            spent: Mutex::default(),
            responses: empty_cache(),
        })
    }

    /// Returns whether there was time for this work.
    fn spend(&self, time: Duration) -> bool {
        let mut spent = self.spent.lock();
        *spent += time.max(LEAST_COST);
        *spent <= TIME_FOR_FRESH
    }
}

#[derive(Clone)]
struct BySize;

impl quick_cache::Weighter<String, Body> for BySize {
    fn weight(&self, _: &String, body: &Body) -> u64 {
        body.0.len() as u64 + 256
    }
}

impl quick_cache::Weighter<u64, Arc<Checkpoints>> for BySize {
    fn weight(&self, _: &u64, checkpoints: &Arc<Checkpoints>) -> u64 {
        checkpoints.bytes() as u64
    }
}

fn empty_cache<Key: Eq + Hash, Value: Clone>() -> quick_cache::sync::Cache<Key, Value, BySize>
where
    BySize: quick_cache::Weighter<Key, Value>,
{
    // There is one shard, because a page of frames would not fit into a fraction of the capacity.
    let options = quick_cache::OptionsBuilder::new()
        .shards(1)
        .estimated_items_capacity(1024)
        .weight_capacity(CACHE_BYTES)
        .build();
    quick_cache::sync::Cache::with_options(
        options.expect("the options are valid"),
        BySize,
        Default::default(),
        Default::default(),
    )
}

impl ResponseCache {
    pub fn new() -> Self {
        Self {
            permanent: empty_cache(),
            checkpoints: empty_cache(),
            short_lived: Mutex::new(ShortLivedResponses::new()),
        }
    }

    /// For a response that never changes. It is kept until its room is needed.
    pub async fn permanent(&self, key: String, work: impl Future<Output = ApiResult>) -> ApiResult {
        self.permanent.get_or_insert_async(&key, work).await
    }

    /// The checkpoints of a stored match.
    pub async fn checkpoints(
        &self,
        id: u64,
        work: impl Future<Output = Result<Arc<Checkpoints>, ApiError>>,
    ) -> Result<Arc<Checkpoints>, ApiError> {
        self.checkpoints.get_or_insert_async(&id, work).await
    }

    /// For a response that changes. It is kept for at most [`SHORT_LIFETIME`].
    pub async fn short_lived(
        &self,
        key: String,
        work: impl Future<Output = ApiResult>,
    ) -> ApiResult {
        let kept = self.short_lived_responses();
        let mut is_affordable = false;
        let timed = async {
            let begun = Instant::now();
            let response = work.await;
            is_affordable = kept.spend(begun.elapsed());
            response
        };
        let response = kept.responses.get_or_insert_async(&key, timed).await;
        if is_affordable {
            kept.responses.remove(&key);
        }
        response
    }

    fn short_lived_responses(&self) -> Arc<ShortLivedResponses> {
        let mut short_lived = self.short_lived.lock();
        if short_lived.since.elapsed() >= SHORT_LIFETIME {
            *short_lived = ShortLivedResponses::new();
        }
        short_lived.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 100 requests, one after another, get a response of their own.
    async fn fresh_responses(cache: &ResponseCache, cost: Duration) -> usize {
        let mut count = 0;
        for _ in 0..100 {
            let work = async {
                tokio::time::advance(cost).await;
                count += 1;
                Ok(Body("".into()))
            };
            assert!(cache.short_lived("overview".into(), work).await.is_ok());
        }
        count
    }

    #[tokio::test(start_paused = true)]
    async fn responses_are_fresh_until_they_are_many_or_slow() {
        for (cost_ms, expected) in [(0, 17), (20, 3), (75, 1)] {
            let cost = Duration::from_millis(cost_ms);
            assert_eq!(fresh_responses(&ResponseCache::new(), cost).await, expected);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn stale_responses_are_replaced_and_take_no_room() {
        let cache = ResponseCache::new();
        let mut given = Vec::new();
        for step in 0..6u8 {
            cache.short_lived_responses().spend(TIME_FOR_FRESH);
            for key in ["overview".into(), format!("live 1 {step}")] {
                let response = cache
                    .short_lived(key, async { Ok(Body(vec![step].into())) })
                    .await;
                given.extend(response.ok().unwrap().0);
            }
            tokio::time::advance(SHORT_LIFETIME / 2).await;
        }
        assert_eq!(given, [0, 0, 0, 1, 2, 2, 2, 3, 4, 4, 4, 5]);
        assert_eq!(
            (
                cache.short_lived.lock().responses.len(),
                cache.permanent.len()
            ),
            (3, 0)
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_response_ages_while_it_is_worked_out() {
        let cache = ResponseCache::new();
        for step in 0..2u8 {
            let slow = async {
                tokio::time::advance(SHORT_LIFETIME).await;
                Ok(Body(vec![step].into()))
            };
            let response = cache.short_lived("overview".into(), slow).await;
            assert_eq!(response.ok().unwrap().0, vec![step]);
        }
    }
}
