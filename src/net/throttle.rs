//! Limits how often each address may do something.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::LazyLock;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

pub struct Throttle {
    /// What it counts, for the log.
    what: &'static str,
    limiter: DefaultKeyedRateLimiter<IpAddr>,
    exempt_loopback: bool,
}

impl Throttle {
    pub fn new(what: &'static str, quota: Quota, exempt_loopback: bool) -> Self {
        Self { what, limiter: RateLimiter::keyed(quota), exempt_loopback }
    }

    /// Counts one more time.
    pub fn allows(&self, address: IpAddr) -> bool {
        self.exempt_loopback && address.is_loopback()
            || self.limiter.check_key(&address).inspect_err(|_| report(self.what, Some(address))).is_ok()
    }

    /// Frees the memory of addresses that have been quiet.
    pub fn forget(&self) {
        self.limiter.retain_recent();
    }
}

/// Tells the organiser that a limit is reached, by one address or by all, but at most once a minute for each limit.
pub fn report(what: &'static str, address: Option<IpAddr>) {
    static PACE: LazyLock<DefaultKeyedRateLimiter<(&str, bool)>> =
        LazyLock::new(|| RateLimiter::keyed(Quota::per_minute(NonZeroU32::MIN)));
    if PACE.check_key(&(what, address.is_some())).is_ok() {
        tracing::warn!(address = address.map(tracing::field::display), "the limit on {what} is reached; see [limits]");
    }
}
