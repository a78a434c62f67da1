//! Limits how often each address may do something.

use std::num::NonZeroU32;
use std::sync::LazyLock;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::Origin;

pub struct Throttle {
    /// Names what is counted, for the log.
    what: &'static str,
    limiter: DefaultKeyedRateLimiter<Origin>,
    exempt_loopback: bool,
}

impl Throttle {
    pub fn new(what: &'static str, quota: Quota, exempt_loopback: bool) -> Self {
        Self {
            what,
            limiter: RateLimiter::keyed(quota),
            exempt_loopback,
        }
    }

    /// Counts one attempt, and returns whether it is within the limit.
    pub fn allows(&self, origin: Origin) -> bool {
        if self.exempt_loopback && origin.is_loopback() {
            return true;
        }
        let is_allowed = self.limiter.check_key(&origin).is_ok();
        if !is_allowed {
            warn_limit_reached(self.what, Some(origin));
        }
        is_allowed
    }

    /// Frees the memory of addresses that have been quiet.
    pub fn prune(&self) {
        self.limiter.retain_recent();
    }
}

/// Tells the organiser that a limit is reached, by one address or by all, but at most once a minute
/// for each limit.
pub fn warn_limit_reached(what: &'static str, origin: Option<Origin>) {
    static WARNINGS: LazyLock<DefaultKeyedRateLimiter<(&str, bool)>> =
        LazyLock::new(|| RateLimiter::keyed(Quota::per_minute(NonZeroU32::MIN)));
    if WARNINGS.check_key(&(what, origin.is_some())).is_ok() {
        tracing::warn!(
            address = origin.map(tracing::field::display),
            "the limit on {what} is reached; see [limits]"
        );
    }
}
