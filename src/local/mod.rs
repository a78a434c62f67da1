//! Matches between processes on this machine, through the same runner and referees as the server's.

mod copy;
mod cross_table;

mod participant;
mod played;
mod recorded_seats;
mod reenactment;

mod schedule;

mod series;
mod setup;
mod summary;

pub use participant::{Participant, renaming};
pub use played::GameSeed;
pub use reenactment::Reenactment;
pub use schedule::Schedule;
pub use series::Series;
pub use setup::{GameSetup, Saving};
pub use summary::Summary;
