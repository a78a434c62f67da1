//! Decides which work gets the free slots.
//!
//! Work that needs slots holds a *claim*, and asks through it for all the slots of one match. While
//! a claim exists, no claim of a lower priority is served, even between its requests. So a
//! tournament loses no slot to the ladder.

use std::collections::{BTreeMap, HashMap, VecDeque};

pub type SlotId = u64;
pub type ClaimId = u64;

/// The highest priority is listed first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Builds take turns with tournaments, so that no author waits for a whole tournament.
    TournamentOrBuild,
    Challenge,
    /// A build past the share of slots that builds are sure of.
    FurtherBuild,
    Ladder,
}

#[derive(Debug, Default, PartialEq, serde::Serialize)]
pub struct Load {
    pub slots: usize,
    pub busy: usize,
    /// How many slots the work that waits would take in all. The ladder only uses what is spare,
    /// and is not counted.
    pub wanted: usize,
}

#[derive(Default)]
pub struct Scheduler {
    free: VecDeque<SlotId>,
    slots: HashMap<SlotId, SlotState>,
    /// How many slots are not leaving.
    capacity: usize,
    claims: BTreeMap<ClaimOrder, ClaimState>,
    orders: HashMap<ClaimId, ClaimOrder>,
    turns: u64,
}

/// Claims are served by priority, and then in the order of their latest requests.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ClaimOrder {
    priority: Priority,
    turn: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum SlotState {
    Free,
    Busy,
    /// The slot is busy, and takes no more work.
    Leaving,
}

struct ClaimState {
    id: ClaimId,
    need: usize,
    backlog: usize,
    is_asking: bool,
}

impl Scheduler {
    pub fn add_slot(&mut self, slot: SlotId) {
        self.slots.insert(slot, SlotState::Free);
        self.free.push_back(slot);
        self.capacity += 1;
    }

    pub fn remove_slot(&mut self, slot: SlotId) {
        let Some(state) = self.slots.remove(&slot) else {
            return;
        };
        if state != SlotState::Leaving {
            self.capacity -= 1;
        }
        if state == SlotState::Free {
            self.free.retain(|&free| free != slot);
        }
    }

    /// Removes the slot as soon as it has no work.
    pub fn retire_slot(&mut self, slot: SlotId) {
        match self.slots.get_mut(&slot) {
            Some(state @ SlotState::Busy) => {
                *state = SlotState::Leaving;
                self.capacity -= 1;
            }
            Some(SlotState::Free) => self.remove_slot(slot),
            Some(SlotState::Leaving) | None => {}
        }
    }

    pub fn release_slot(&mut self, slot: SlotId) {
        match self.slots.get_mut(&slot) {
            Some(state @ SlotState::Busy) => {
                *state = SlotState::Free;
                self.free.push_back(slot);
            }
            Some(SlotState::Leaving) => self.remove_slot(slot),
            Some(SlotState::Free) | None => {}
        }
    }

    pub fn has_slot(&self, slot: SlotId) -> bool {
        self.slots.contains_key(&slot)
    }

    /// Asks for `need` slots. `backlog` is how many all of the claimant's waiting work would take.
    pub fn request(&mut self, id: ClaimId, priority: Priority, need: usize, backlog: usize) {
        self.drop_claim(id);
        self.turns += 1;
        let order = ClaimOrder {
            priority,
            turn: self.turns,
        };
        let claim = ClaimState {
            id,
            need,
            backlog,
            is_asking: true,
        };
        self.orders.insert(id, order);
        self.claims.insert(order, claim);
    }

    pub fn set_backlog(&mut self, id: ClaimId, backlog: usize) {
        if let Some(order) = self.orders.get(&id)
            && let Some(claim) = self.claims.get_mut(order)
        {
            claim.backlog = backlog;
        }
    }

    pub fn drop_claim(&mut self, id: ClaimId) {
        if let Some(order) = self.orders.remove(&id) {
            self.claims.remove(&order);
        }
    }

    /// Grants the next request that can be met. A request for more slots than exist holds up no
    /// other.
    pub fn poll_grant(&mut self) -> Option<(ClaimId, Vec<SlotId>)> {
        let mut top_priority = None;
        for (order, claim) in &mut self.claims {
            if claim.need > self.capacity {
                continue;
            }
            if order.priority > *top_priority.get_or_insert(order.priority) {
                return None;
            }
            if !claim.is_asking {
                continue;
            }
            if claim.need > self.free.len() {
                return None;
            }
            claim.is_asking = false;
            let slots: Vec<_> = self.free.drain(..claim.need).collect();
            for &slot in &slots {
                self.slots.insert(slot, SlotState::Busy);
            }
            return Some((claim.id, slots));
        }
        None
    }

    /// How many slots take work.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn load(&self) -> Load {
        let wanted = self.claims.values().map(|claim| claim.backlog).sum();
        Load {
            slots: self.slots.len(),
            busy: self.slots.len() - self.free.len(),
            wanted,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Priority::{Challenge, Ladder, TournamentOrBuild};
    use super::*;

    fn with_slots(count: u64) -> Scheduler {
        let mut scheduler = Scheduler::default();
        for slot in 0..count {
            scheduler.add_slot(slot);
        }
        scheduler
    }

    #[test]
    fn a_match_gets_all_its_slots_or_none_and_small_ones_do_not_starve_it() {
        let mut scheduler = with_slots(3);
        scheduler.request(1, Challenge, 1, 1);
        assert_eq!(scheduler.poll_grant(), Some((1, vec![0])));
        scheduler.request(2, Challenge, 3, 3);
        scheduler.request(1, Challenge, 1, 1);
        assert_eq!(scheduler.poll_grant(), None);
        assert_eq!(
            scheduler.load(),
            Load {
                slots: 3,
                busy: 1,
                wanted: 4
            }
        );
        scheduler.release_slot(0);
        assert_eq!(scheduler.poll_grant(), Some((2, vec![1, 2, 0])));
    }

    #[test]
    fn tournaments_come_before_challenges_and_those_before_the_ladder_also_between_requests() {
        let mut scheduler = with_slots(3);
        for (id, priority) in [(3, Ladder), (2, Challenge), (1, TournamentOrBuild)] {
            scheduler.request(id, priority, 1, 0);
        }
        for id in 1..=3 {
            assert_eq!(scheduler.poll_grant().map(|(id, _)| id), Some(id));
            assert_eq!(scheduler.poll_grant(), None);
            scheduler.drop_claim(id);
        }
    }

    #[test]
    fn a_request_for_more_than_there_is_holds_up_nobody() {
        let mut scheduler = with_slots(2);
        scheduler.request(1, TournamentOrBuild, 6, 6);
        scheduler.request(2, Ladder, 2, 0);
        assert_eq!(scheduler.poll_grant(), Some((2, vec![0, 1])));
    }

    #[test]
    fn a_slot_that_leaves_finishes_its_work_and_gets_no_more() {
        let mut scheduler = with_slots(2);
        scheduler.request(1, Ladder, 1, 0);
        scheduler.poll_grant();
        for slot in 0..2 {
            scheduler.retire_slot(slot);
        }
        assert!(scheduler.has_slot(0));
        assert!(!scheduler.has_slot(1));
        assert_eq!(scheduler.capacity(), 0);
        scheduler.release_slot(0);
        scheduler.request(1, Ladder, 1, 0);
        assert!(!scheduler.has_slot(0));
        assert_eq!(scheduler.poll_grant(), None);
    }
}
