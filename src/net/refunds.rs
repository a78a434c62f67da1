//! Which of a resumable client's time in one match is not charged. The caller supplies the time.
//!
//! A client that holds its prompt can feign an outage and think meanwhile, so the less the server
//! can tell of an outage, the less of it is refunded.

use std::time::{Duration, Instant};

use super::grace_ledger::GraceAccount;
use super::socket::Delivery;

/// How many graces a match waits for a client that it could not send a prompt to. The limit only
/// keeps such a client from holding its opponents for ever.
const GRACES_WHILE_UNSENT: u32 = 10;

pub struct Refunds {
    pub prompt: Option<PromptInTransit>,
    /// Present in a match that counts for a rating or a tournament.
    account: Option<GraceAccount>,
    left_while_unsent: Duration,
    /// Limited since a client with a packet filter can read a prompt and not acknowledge it.
    left_while_lost: Duration,
    /// For outages of a client that may have its prompt.
    left_in_doubt: Duration,
    outages_seen: Duration,
    total: Duration,
}

pub struct PromptInTransit {
    pub delivery: Delivery,
    /// How many bytes the present socket had taken before the prompt.
    pub offset: u64,
    /// `None` until the prompt is first seen with a time.
    since: Option<Instant>,
    refunded: Duration,
}

impl PromptInTransit {
    pub fn new(delivery: Delivery, offset: u64) -> Self {
        Self {
            delivery,
            offset,
            since: None,
            refunded: Duration::ZERO,
        }
    }

    pub fn age(&mut self, now: Instant) -> Duration {
        now.saturating_duration_since(*self.since.get_or_insert(now))
    }
}

impl Refunds {
    pub fn new(grace: Duration, account: Option<GraceAccount>) -> Self {
        Self {
            prompt: None,
            account,
            left_while_unsent: grace.saturating_mul(GRACES_WHILE_UNSENT),
            left_while_lost: grace,
            left_in_doubt: grace,
            outages_seen: Duration::ZERO,
            total: Duration::ZERO,
        }
    }

    pub fn match_counts(&self) -> bool {
        self.account.is_some()
    }

    /// `Arrived` if no reply is owed.
    pub fn delivery(&self) -> Delivery {
        self.prompt
            .as_ref()
            .map_or(Delivery::Arrived, |prompt| prompt.delivery)
    }

    /// Refunds what is due, and returns all that has been refunded. `outages` is the length of all
    /// the match's outages so far.
    pub fn settle(&mut self, outages: Duration, now: Instant) -> Duration {
        let is_undisturbed = outages <= self.outages_seen
            && matches!(self.delivery(), Delivery::InFlight | Delivery::Arrived);
        if is_undisturbed {
            if let Some(prompt) = &mut self.prompt {
                prompt.since.get_or_insert(now);
            }
            return self.total;
        }
        let new_outage = outages.saturating_sub(self.outages_seen);
        self.outages_seen += new_outage;
        let Some(prompt) = &mut self.prompt else {
            return self.total;
        };
        let charged = prompt.age(now).saturating_sub(prompt.refunded);
        let (mut refund, doubtful) = match prompt.delivery {
            Delivery::Unsent => (take(&mut self.left_while_unsent, charged), Duration::ZERO),
            Delivery::Lost => {
                let refund = take(&mut self.left_while_lost, charged);
                (refund, charged - refund)
            }
            Delivery::InFlight | Delivery::Arrived => (Duration::ZERO, new_outage.min(charged)),
        };
        let mut doubtful = doubtful.min(self.left_in_doubt);
        if !doubtful.is_zero()
            && let Some(account) = &self.account
        {
            doubtful = account.take(doubtful, now);
        }
        refund += take(&mut self.left_in_doubt, doubtful);
        prompt.refunded += refund;
        self.total += refund;
        self.total
    }

    /// Whether the time that is passing will be refunded.
    pub fn is_refunding(&self, is_in_outage: bool, now: Instant) -> bool {
        let is_overdrawn = self
            .account
            .as_ref()
            .is_some_and(|account| account.is_empty(now));
        let refunds_in_doubt = !self.left_in_doubt.is_zero() && !is_overdrawn;
        match self.delivery() {
            Delivery::Unsent => !self.left_while_unsent.is_zero(),
            Delivery::Lost => !self.left_while_lost.is_zero() || refunds_in_doubt,
            Delivery::InFlight | Delivery::Arrived => is_in_outage && refunds_in_doubt,
        }
    }
}

fn take(left: &mut Duration, wanted: Duration) -> Duration {
    let taken = wanted.min(*left);
    *left -= taken;
    taken
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::GraceLedger;

    const SECOND: Duration = Duration::from_secs(1);
    const GRACE: Duration = Duration::from_secs(15);

    /// The seconds refunded in one match, in which each of three prompts meets an outage of 10 s.
    fn refunded(delivery: Delivery, account: Option<GraceAccount>, start: Instant) -> u64 {
        let mut refunds = Refunds::new(GRACE, account);
        for turn in 0..3 {
            refunds.prompt = Some(PromptInTransit::new(delivery, 0));
            for outages in [turn, turn + 1].map(|count| count * 10 * SECOND) {
                refunds.settle(outages, start + outages);
            }
        }
        refunds.total.as_secs()
    }

    #[test]
    fn outages_that_may_be_feigned_get_one_grace_a_match_and_two_a_day_where_matches_count() {
        let ledger = GraceLedger::new(GRACE);
        let now = Instant::now();
        let counted = |name: &str, delivery, start| {
            let account = GraceAccount {
                ledger: ledger.clone(),
                name: name.parse().unwrap(),
            };
            refunded(delivery, Some(account), start)
        };
        assert_eq!(
            [(); 4].map(|()| counted("ann", Delivery::Arrived, now)),
            [15, 15, 0, 0]
        );
        assert_eq!(counted("ann", Delivery::InFlight, now), 0);
        assert_eq!(counted("ann", Delivery::Lost, now), 15);
        assert_eq!(counted("ann", Delivery::Unsent, now), 30);
        assert_eq!(counted("bob", Delivery::Lost, now), 30);
        assert_eq!(counted("ann", Delivery::Arrived, now + 90_000 * SECOND), 15);
        assert_eq!(refunded(Delivery::Arrived, None, now), 15);
    }

    #[test]
    fn an_outage_while_no_reply_is_owed_uses_up_nothing() {
        let mut refunds = Refunds::new(GRACE, None);
        let now = Instant::now();
        assert_eq!(refunds.settle(14 * SECOND, now), Duration::ZERO);
        refunds.prompt = Some(PromptInTransit::new(Delivery::Arrived, 0));
        refunds.settle(14 * SECOND, now);
        assert_eq!(refunds.settle(28 * SECOND, now + 14 * SECOND), 14 * SECOND);
    }
}
