//! What a player can ask of the lobby.

use std::sync::Arc;

use super::{ChallengeTerms, Pairing, RoomRequest, TicketId, Venue};
use crate::games::{Game, Level, Rules};

pub enum Request {
    Public(&'static Game),
    Room(RoomRequest),
    House {
        rules: Arc<Rules>,
        level: Level,
        /// The seat that the player wants. It wraps round at the number of seats.
        seat: usize,
    },
    Challenge(ChallengeTerms),
    /// Takes up the challenge of this ticket.
    Accept(TicketId),
    AnyChallenge(&'static Game),
}

impl Request {
    /// The request that puts a player back where it waited before `pairing`, if there is one.
    pub(super) fn to_rejoin(pairing: &Pairing, ticket: TicketId) -> Option<Self> {
        match &pairing.venue {
            Venue::Public => Some(Self::Public(pairing.rules.game)),
            Venue::Room(name) => {
                // Only the last to come can have called for house bots.
                let last = pairing.tickets().last();
                let came_last = last.is_some_and(|last| last.id == ticket);
                let house = pairing.house_level().filter(|_| came_last);
                let room = RoomRequest::again(name.clone(), pairing.rules.clone(), house);
                Some(Self::Room(room))
            }
            Venue::House | Venue::HostedLadder | Venue::Challenge | Venue::Tournament { .. } => {
                None
            }
        }
    }

    /// Whether it asks for a match of its own in which the server runs house bots or a referee's
    /// program.
    pub fn starts_programs(&self) -> bool {
        let has_program = |rules: &Rules| rules.setup.program().is_some();
        match self {
            Self::Public(_) | Self::Accept(_) | Self::AnyChallenge(_) => false,
            Self::Challenge(terms) => terms.rules.seats > 2 || has_program(&terms.rules),
            Self::House { .. } => true,
            Self::Room(room) => {
                room.house.is_some() || room.rules.as_deref().is_ok_and(has_program)
            }
        }
    }
}
