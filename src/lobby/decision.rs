//! What the lobby has decided, for its caller to carry out.

use matchline_protocol::Name;

use super::{Dismissal, Pairing, TicketId};

pub enum LobbyDecision {
    /// Says how many players wait where `ticket` does, and how many a match needs.
    Count {
        ticket: TicketId,
        game: &'static str,
        waiting: usize,
        seats: usize,
    },
    Paired(Pairing),
    /// A challenge to this name has come or gone.
    ChallengesChanged(Name),
    Dismissed {
        ticket: TicketId,
        reason: Dismissal,
    },
}
