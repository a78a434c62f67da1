//! Why a player's wait ends without a match.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dismissal {
    Declined,
    /// A challenge got no answer in time.
    Unanswered,
    OpponentLeft,
    /// The player's match fell through, and it could not be put back where it had waited.
    RoomChanged,
    Withdrawn,
    /// The player is kept out of rated play.
    Suspended,
    TournamentOver,
    Shutdown,
}

impl Dismissal {
    /// The `reason` of `@unqueued`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Declined => "declined",
            Self::Unanswered => "unanswered",
            Self::OpponentLeft => "opponent-left",
            Self::RoomChanged => "room-changed",
            Self::Withdrawn => "withdrawn",
            Self::TournamentOver => "tournament-over",
            Self::Suspended => "suspended",
            Self::Shutdown => "shutdown",
        }
    }
}
