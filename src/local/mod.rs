//! Matches between processes on this machine, through the same runner and referees as the server's.

mod copy;
mod cross_table;
mod local_bot;
mod played;
mod recorded_seats;
mod reenactment;
mod schedule;
mod series;
mod setup;
mod summary;

pub use local_bot::{LocalBot, renaming_notice};
pub use played::GameSeed;
pub use reenactment::{Reenactment, has_folder_changed};
pub use schedule::Schedule;
pub use series::Series;
pub use setup::{GameSetup, SaveOptions};
pub use summary::Summary;
