//! Matches between processes on this machine, through the same runner and referees as the server's.

mod copy;
mod cross_table;
mod loaded;
mod local_bot;
mod played;
mod recorded_seats;
mod reenactment;
mod saving;
mod schedule;
mod series;
mod setup;
mod summary;

pub use loaded::LoadedPrograms;
pub use local_bot::{LocalBot, renaming_notice};
pub use played::GameSeed;
pub use reenactment::{Reenactment, has_folder_changed};
pub use saving::SaveOptions;
pub use schedule::Schedule;
pub use series::Series;
pub use setup::{GameSetup, Watched};
pub use summary::Summary;
