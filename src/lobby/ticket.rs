//! A place in a queue, a room or a tournament.

use std::time::Instant;

use matchline_protocol::Name;

/// One player's request for one match.
#[derive(Clone, Debug)]
pub struct Ticket {
    pub id: TicketId,
    pub name: Name,
    pub is_registered: bool,
    pub since: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TicketId {
    pub connection: u64,
    pub number: u64,
}
