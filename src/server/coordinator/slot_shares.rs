//! Counts the slots that visitors keep busy, in challenges and through the public queue, so that no
//! one address takes them all.

use std::collections::HashMap;

use crate::lobby::TicketId;
use crate::net::Origin;

#[derive(Default)]
pub struct SlotShares {
    held: HashMap<TicketId, (Origin, usize)>,
}

impl SlotShares {
    /// How many slots a further match of this address may have. Its matches together may have half,
    /// but its first may always have the `least` that it needs.
    pub fn allowance(&self, origin: Origin, capacity: usize, least: usize) -> usize {
        let own = self.held.values().filter(|(holder, _)| *holder == origin);
        match own.map(|(_, slots)| slots).sum() {
            0 => least.min(capacity).max(capacity / 2),
            held => (capacity / 2).saturating_sub(held),
        }
    }

    pub fn take(&mut self, ticket: TicketId, origin: Origin, slots: usize) {
        self.held.insert(ticket, (origin, slots));
    }

    pub fn give_back(&mut self, ticket: TicketId) {
        self.held.remove(&ticket);
    }
}
