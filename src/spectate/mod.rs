//! What spectators see of a match. They never touch the match itself: a second referee follows its
//! journal.

mod checkpoints;
mod exhibition;
mod live;
mod packed;
mod page;

pub use checkpoints::Checkpoints;
pub use exhibition::Exhibition;
pub use live::{LiveMatch, LiveSummary};
pub use packed::{PackedPage, WholeMatch};
