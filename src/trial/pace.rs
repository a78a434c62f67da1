//! Tells whether a bot's replies are too slow for its clock to last a long match.

use std::time::Duration;

use super::finding::Finding;
use crate::games::Rules;

/// A bot is too slow after this many slow replies in a row, if they also add up to `PACE_TIME`. The
/// second condition keeps a hiccup on a fast clock from counting.
const PACE_REPLIES: usize = 3;
const PACE_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct PaceJudge {
    /// The times of the latest replies that were all too slow to keep up.
    slow_replies: Vec<Duration>,
}

impl PaceJudge {
    pub fn judge(&mut self, taken: Duration, rules: &Rules) -> Option<Finding> {
        let clock = rules.clock;
        let bank_share_ms = clock.time_ms / u64::from(rules.game.tooling.long_match);
        let affordable = Duration::from_millis(clock.delay_ms + clock.increment_ms + bank_share_ms);
        // A bot that speeds up as its bank falls is managing its time.
        let first_slow_reply = self.slow_replies.first();
        let is_speeding_up = first_slow_reply.is_some_and(|&first| taken < first.mul_f64(0.9));
        if taken < affordable.mul_f64(1.1) || is_speeding_up {
            self.slow_replies.clear();
            return None;
        }
        self.slow_replies.push(taken);
        let slow_time: Duration = self.slow_replies.iter().sum();
        if self.slow_replies.len() < PACE_REPLIES || slow_time < PACE_TIME {
            return None;
        }
        Some(Finding {
            fault: format!(
                "too slow: replies take {taken:.1?}, and at that pace the clock runs out in a \
                 long match"
            ),
            fix: format!(
                "stay under {affordable:.1?} a reply (the bank is {} ms, and {} ms of each reply \
                 are free)",
                clock.time_ms, clock.delay_ms
            ),
        })
    }
}
