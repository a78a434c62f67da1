//! One player in a tournament, and whether it is connected.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use matchline_protocol::Name;

use super::plan::house_level;
use crate::games::Level;
use crate::lobby::Ticket;

/// A gauntlet's baselines are entrants too, though they are not ranked.
#[derive(Clone)]
pub struct Entrant {
    pub name: Name,
    /// Present for a baseline that is a house bot, which is always free to play.
    pub house: Option<Level>,
    pub withdrawn: bool,
    /// Whether it has been connected at any time since the start.
    pub has_appeared: bool,
    /// Whether it has forfeited or sat out, and has not connected since.
    pub is_missing: bool,
    /// Its fixtures that are still to be decided.
    pub open: BTreeSet<usize>,
    /// A ticket for each of its connections that is waiting. It plays one match at a time.
    pub tickets: VecDeque<Ticket>,
    /// The fixture that it is playing.
    pub playing: Option<usize>,
    pub last_seen: Instant,
}

impl Entrant {
    pub fn new(name: Name, now: Instant) -> Self {
        Self {
            house: house_level(&name),
            name,
            withdrawn: false,
            has_appeared: false,
            is_missing: false,
            open: BTreeSet::new(),
            tickets: VecDeque::new(),
            playing: None,
            last_seen: now,
        }
    }

    pub fn is_free(&self) -> bool {
        if self.house.is_some() {
            !self.withdrawn
        } else {
            self.playing.is_none() && !self.tickets.is_empty()
        }
    }

    pub fn is_connected(&self) -> bool {
        self.playing.is_some() || !self.tickets.is_empty()
    }
}
