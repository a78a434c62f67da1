//! Counts connections, or anything else that clients hold, in total and by address.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;

use super::throttle::report;

pub struct Gate {
    /// What it counts, for the log.
    what: &'static str,
    most: usize,
    most_per_address: usize,
    exempt_loopback: bool,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    total: usize,
    by_address: HashMap<IpAddr, usize>,
}

/// One place. Dropping it frees the place.
pub struct Pass {
    gate: Arc<Gate>,
    pub address: IpAddr,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Crowded {
    #[error("the server has all the {0} connections that it allows; try again in a moment")]
    Server(usize),
    #[error("your address already has the {0} connections that it may; close some")]
    Address(usize),
}

impl Gate {
    pub fn new(what: &'static str, most: usize, most_per_address: usize, exempt_loopback: bool) -> Arc<Self> {
        Arc::new(Self { what, most, most_per_address, exempt_loopback, counts: Mutex::default() })
    }

    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Result<Pass, Crowded> {
        let (address, mut counts) = (address.to_canonical(), self.counts.lock());
        if counts.total >= self.most {
            report(self.what, None);
            return Err(Crowded::Server(self.most));
        }
        let exempt = self.exempt_loopback && address.is_loopback();
        if !exempt && counts.by_address.get(&address).copied().unwrap_or(0) >= self.most_per_address {
            report(self.what, Some(address));
            return Err(Crowded::Address(self.most_per_address));
        }
        counts.total += 1;
        *counts.by_address.entry(address).or_default() += 1;
        Ok(Pass { gate: self.clone(), address })
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut counts = self.gate.counts.lock();
        counts.total -= 1;
        if let Some(others @ 1..) = counts.by_address.remove(&self.address).map(|count| count - 1) {
            counts.by_address.insert(self.address, others);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_are_limited_and_come_back() {
        let gate = Gate::new("tests", 3, 1, true);
        let admit = |address: &str| gate.admit(address.parse().unwrap());
        let first = admit("192.0.2.1").unwrap();
        assert_eq!(admit("::ffff:192.0.2.1").err(), Some(Crowded::Address(1)));
        let _local = [admit("127.0.0.1").unwrap(), admit("127.0.0.1").unwrap()];
        assert_eq!(admit("192.0.2.2").err(), Some(Crowded::Server(3)));
        drop(first);
        assert!(admit("192.0.2.1").is_ok());
    }
}
