//! Matches between processes on this machine, through the same runner and referees as the server's.

mod check;
mod entrant;
mod examiner;
mod fixture;
mod seat;
mod series;
mod summary;

pub use check::check;
pub use entrant::Entrant;
use fixture::Game;
pub use fixture::{Fixture, GameSeed};
pub use series::Series;
pub use summary::Summary;
