//! What a match needs from a player, besides what the runner needs from a seat.

use std::task::Context;
use std::time::{Duration, Instant};

use matchline_protocol::Control;

use crate::games::Guide;
use crate::runner::{MatchStart, Seat};

/// A player who has answered the call to a match. Release it with [`Self::dismiss`] or
/// [`Self::call_off`].
pub trait Player: Seat {
    fn round_trip(&mut self) -> Option<Duration>;

    /// `counts` says whether a rating or a standing depends on the match.
    fn start(&mut self, start: &MatchStart<'_>, counts: bool);

    /// Called only for a player who plays by hand.
    fn set_guide(&mut self, guide: Box<dyn Guide>);

    fn explain(&mut self, text: &str);

    /// Pings, and takes up a new connection. What the player sends stays unread, because it
    /// is meant for after the result.
    fn keep_alive(&mut self, cx: &mut Context<'_>, now: Instant);

    /// Whether it is a hosted bot that has exited with an error, which a game need not report.
    fn has_crashed(&self) -> bool {
        false
    }

    /// Whether it is a hosted bot that failed just as its worker left, or as the server got its
    /// signal. Ask only about a player who is at fault or has crashed.
    fn may_have_been_signalled(&self, _server_signalled_at: Option<Instant>) -> bool {
        false
    }

    /// Tells the result. The epilogue is for those who played by hand.
    fn dismiss(self: Box<Self>, end: &Control, epilogue: &str);

    /// The match will not begin, and the player goes on waiting.
    fn call_off(self: Box<Self>);
}
