//! Answers that many spectators ask for.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::answer::{Answer, Body, Problem};
use crate::spectate::Checkpoints;

const CACHE_BYTES: u64 = 48 << 20;
/// How old an answer about something that changes may be. However many ask, it is worked out only
/// this often.
const FRESH: Duration = Duration::from_millis(250);

type Reels = quick_cache::sync::Cache<u64, Arc<Checkpoints>, BySize>;
type Answers = quick_cache::sync::Cache<String, Body, BySize>;

/// Those who ask for the same thing at the same time share one piece of work.
pub struct Cache {
    lasting: Answers,
    reels: Reels,
    fresh: Mutex<FreshAnswers>,
}

/// They go stale together, because most are never asked for again.
struct FreshAnswers {
    since: Instant,
    answers: Arc<Answers>,
}

impl FreshAnswers {
    fn new() -> Self {
        Self {
            since: Instant::now(),
            answers: empty_cache().into(),
        }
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
    fn weight(&self, _: &u64, reel: &Arc<Checkpoints>) -> u64 {
        reel.bytes() as u64
    }
}

fn empty_cache<Key: Eq + Hash, Value: Clone>() -> quick_cache::sync::Cache<Key, Value, BySize>
where
    BySize: quick_cache::Weighter<Key, Value>,
{
    // In shards, a page of frames would be too large for any of them.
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

impl Cache {
    pub fn new() -> Self {
        Self {
            lasting: empty_cache(),
            reels: empty_cache(),
            fresh: Mutex::new(FreshAnswers::new()),
        }
    }

    pub async fn lasting(&self, key: String, work: impl Future<Output = Answer>) -> Answer {
        self.lasting.get_or_insert_async(&key, work).await
    }

    /// The reel of a stored match.
    pub async fn reel(
        &self,
        id: u64,
        work: impl Future<Output = Result<Arc<Checkpoints>, Problem>>,
    ) -> Result<Arc<Checkpoints>, Problem> {
        self.reels.get_or_insert_async(&id, work).await
    }

    pub async fn fresh(&self, key: String, work: impl Future<Output = Answer>) -> Answer {
        self.fresh_answers().get_or_insert_async(&key, work).await
    }

    fn fresh_answers(&self) -> Arc<Answers> {
        let mut fresh = self.fresh.lock();
        if fresh.since.elapsed() >= FRESH {
            *fresh = FreshAnswers::new();
        }
        fresh.answers.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn stale_answers_are_replaced_and_take_no_room() {
        let cache = Cache::new();
        let mut given = Vec::new();
        for step in 0..6u8 {
            for key in ["overview".into(), format!("live 1 {step}")] {
                let answer = cache
                    .fresh(key, async { Ok(Body(vec![step].into())) })
                    .await;
                given.extend(answer.ok().unwrap().0);
            }
            tokio::time::advance(FRESH / 2).await;
        }
        assert_eq!(given, [0, 0, 0, 1, 2, 2, 2, 3, 4, 4, 4, 5]);
        assert_eq!(
            (cache.fresh.lock().answers.len(), cache.lasting.len()),
            (3, 0)
        );
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_ages_while_it_is_worked_out() {
        let cache = Cache::new();
        for step in 0..2u8 {
            let slow = async {
                tokio::time::advance(FRESH).await;
                Ok(Body(vec![step].into()))
            };
            assert_eq!(
                cache.fresh("overview".into(), slow).await.ok().unwrap().0,
                vec![step]
            );
        }
    }
}
