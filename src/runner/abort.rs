//! Why a match ends without a result.

use crate::games::Outcome;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Abort {
    Shutdown,
    Panic,
    /// A player gave up on a server that had stalled.
    Stall,
    /// This process stood still while a game's engine went on timing the players.
    Freeze,
    NotStored,
    /// The worker or the sandbox of a hosted bot failed.
    Worker,
    /// A challenge, or a match from the public queue, has held a hosted bot for too long.
    Overtime,
    /// Only house bots are left.
    Abandoned,
}

impl Abort {
    fn reason(self) -> &'static str {
        match self {
            Self::Shutdown => "shutdown",
            Self::Panic | Self::Stall | Self::Freeze | Self::NotStored => "server-error",
            Self::Worker => "worker-error",
            Self::Overtime => "overtime",
            Self::Abandoned => "abandoned",
        }
    }

    pub fn outcome(self, seats: usize) -> Outcome {
        let text = match self {
            Self::Shutdown => "the server is stopping",
            Self::Panic => "the server failed in this match; its log says how",
            Self::Stall => "the server stalled, and lost a player's connection",
            Self::Freeze => "the server stalled while the game's own clock ran on",
            Self::NotStored => "the server could not store this match; its log says why",
            Self::Worker => {
                "the worker that ran a hosted bot failed, which is no fault of the bot's"
            }
            Self::Overtime => "a visitor may keep a hosted bot for 20 minutes, and no longer",
            Self::Abandoned => "every player left, and the house bots were stopped",
        };
        Outcome::aborted(self.reason(), text, seats)
    }
}
