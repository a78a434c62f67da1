//! What spectators see of a match. They never touch the match itself: a second referee follows its
//! journal.

mod live;
mod packed;
mod page;
mod reel;

pub use live::{LiveMatch, LiveSummary};
pub use packed::WholeMatch;
pub use reel::Reel;
