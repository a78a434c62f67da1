//! Answers that many spectators ask for.

use std::time::Duration;

use tokio::time::Instant;

use super::answer::{Answer, Body};

const CACHE_BYTES: u64 = 48 << 20;
/// How old an answer about something that changes may be. However many ask, it is worked out only this often.
const FRESH: Duration = Duration::from_millis(250);

/// Those who ask for the same thing at the same time share one piece of work.
pub struct Cache {
    answers: quick_cache::sync::Cache<String, Kept, BySize>,
}

#[derive(Clone)]
struct Kept {
    body: Body,
    made: Instant,
}

#[derive(Clone)]
struct BySize;

impl quick_cache::Weighter<String, Kept> for BySize {
    fn weight(&self, _: &String, kept: &Kept) -> u64 {
        kept.body.0.len() as u64 + 256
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
        Self { answers }
    }

    pub async fn lasting(&self, key: String, work: impl Future<Output = Answer>) -> Answer {
        let keep = async { Ok(Kept { body: work.await?, made: Instant::now() }) };
        self.answers.get_or_insert_async(&key, keep).await.map(|kept| kept.body)
    }

    pub async fn fresh(&self, key: String, work: impl Future<Output = Answer>) -> Answer {
        self.answers.remove_if(&key, |kept| kept.made.elapsed() >= FRESH);
        self.lasting(key, work).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_stale_answer_is_replaced_and_takes_no_room() {
        let (cache, mut given) = (Cache::new(), Vec::new());
        for step in 0..6u8 {
            let answer = cache.fresh("overview".into(), async { Ok(Body(vec![step].into())) }).await;
            given.extend(answer.ok().unwrap().0);
            tokio::time::advance(FRESH / 2).await;
        }
        assert_eq!((given, cache.answers.len()), (vec![0, 0, 2, 2, 4, 4], 1));
    }
}
