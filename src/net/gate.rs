//! Counts connections, or anything else that clients hold, in total and by address.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Origin;
use super::throttle::warn_limit_reached;

pub struct Gate {
    /// Names what is counted, for the log.
    what: &'static str,
    most: usize,
    most_per_address: usize,
    exempt_loopback: bool,
    occupancy: Mutex<Occupancy>,
}

#[derive(Default)]
struct Occupancy {
    total: usize,
    by_origin: HashMap<Origin, usize>,
}

/// One counted place. Dropping it frees the place.
pub struct Pass {
    gate: Arc<Gate>,
    origin: Origin,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum GateFull {
    #[error("the server has all the {0} connections that it allows; try again in a moment")]
    Server(usize),
    #[error("your address already has the {0} connections that it may; close some")]
    Address(usize),
}

impl Gate {
    pub fn new(
        what: &'static str,
        most: usize,
        most_per_address: usize,
        exempt_loopback: bool,
    ) -> Arc<Self> {
        Arc::new(Self {
            what,
            most,
            most_per_address,
            exempt_loopback,
            occupancy: Mutex::default(),
        })
    }

    pub fn admit(self: &Arc<Self>, origin: Origin) -> Result<Pass, GateFull> {
        let mut occupancy = self.occupancy.lock();
        if occupancy.total >= self.most {
            warn_limit_reached(self.what, None);
            return Err(GateFull::Server(self.most));
        }
        if !self.has_room_for(origin, &occupancy) {
            warn_limit_reached(self.what, Some(origin));
            return Err(GateFull::Address(self.most_per_address));
        }
        occupancy.add(origin);
        Ok(Pass {
            gate: self.clone(),
            origin,
        })
    }

    fn has_room_for(&self, origin: Origin, occupancy: &Occupancy) -> bool {
        let is_exempt = self.exempt_loopback && origin.is_loopback();
        let held = occupancy.by_origin.get(&origin).copied().unwrap_or(0);
        is_exempt || held < self.most_per_address
    }
}

impl Occupancy {
    fn add(&mut self, origin: Origin) {
        self.total += 1;
        *self.by_origin.entry(origin).or_default() += 1;
    }

    fn remove(&mut self, origin: Origin) {
        self.total -= 1;
        if let Some(count) = self.by_origin.get_mut(&origin) {
            *count -= 1;
            if *count == 0 {
                self.by_origin.remove(&origin);
            }
        }
    }
}

impl Pass {
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// Counts the place against another origin from now on, if that one has room. Otherwise it
    /// stays where it is.
    pub fn move_to(&mut self, origin: Origin) {
        let mut occupancy = self.gate.occupancy.lock();
        if self.gate.has_room_for(origin, &occupancy) {
            occupancy.remove(self.origin);
            occupancy.add(origin);
            self.origin = origin;
        }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.gate.occupancy.lock().remove(self.origin);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_are_limited_and_come_back() {
        let gate = Gate::new("tests", 3, 1, true);
        let admit = |address: &str| gate.admit(address.parse::<std::net::IpAddr>().unwrap().into());
        let first = admit("192.0.2.1").unwrap();
        assert_eq!(admit("::ffff:192.0.2.1").err(), Some(GateFull::Address(1)));
        let _local = [admit("127.0.0.1").unwrap(), admit("127.0.0.1").unwrap()];
        assert_eq!(admit("192.0.2.2").err(), Some(GateFull::Server(3)));
        drop(first);
        assert!(admit("192.0.2.1").is_ok());
    }
}
