//! How much time each player has been refunded lately for outages that it could have feigned.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;
use parking_lot::Mutex;

const GRACES_A_DAY: u32 = 2;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct GraceLedger {
    daily: Duration,
    days: Mutex<HashMap<Name, Day>>,
}

/// A player's day begins with its first refund.
struct Day {
    began: Instant,
    refunded: Duration,
}

/// One player's part of the ledger, which all its connections share.
pub struct GraceAccount {
    pub ledger: Arc<GraceLedger>,
    pub name: Name,
}

impl GraceLedger {
    pub fn new(grace: Duration) -> Arc<Self> {
        Arc::new(Self {
            daily: grace.saturating_mul(GRACES_A_DAY),
            days: Mutex::default(),
        })
    }
}

impl GraceAccount {
    pub fn is_empty(&self, now: Instant) -> bool {
        let days = self.ledger.days.lock();
        days.get(&self.name)
            .is_some_and(|day| now < day.began + DAY && day.refunded >= self.ledger.daily)
    }

    /// Takes as much of `wanted` as is left.
    pub fn take(&self, wanted: Duration, now: Instant) -> Duration {
        let fresh_day = || Day {
            began: now,
            refunded: Duration::ZERO,
        };
        let mut days = self.ledger.days.lock();
        let day = days.entry(self.name.clone()).or_insert_with(fresh_day);
        if now >= day.began + DAY {
            *day = fresh_day();
        }
        let taken = wanted.min(self.ledger.daily - day.refunded);
        day.refunded += taken;
        taken
    }
}
