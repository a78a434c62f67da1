//! Limits how often each address may do something.

use std::net::IpAddr;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

pub struct Throttle {
    limiter: DefaultKeyedRateLimiter<IpAddr>,
    exempt_loopback: bool,
}

impl Throttle {
    pub fn new(quota: Quota, exempt_loopback: bool) -> Self {
        Self { limiter: RateLimiter::keyed(quota), exempt_loopback }
    }

    /// Counts one more time.
    pub fn allows(&self, address: IpAddr) -> bool {
        self.exempt_loopback && address.is_loopback() || self.limiter.check_key(&address).is_ok()
    }

    /// Frees the memory of addresses that have been quiet.
    pub fn forget(&self) {
        self.limiter.retain_recent();
    }
}
