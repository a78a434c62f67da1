//! Matches between processes on this machine, through the same runner and referees as the server's.

mod advice;
mod check;
mod copy;
mod cross_table;
mod examiner;
mod first_prompt;
mod game_check;
mod participant;
mod played;
mod recorded_seats;
mod reenactment;
mod saboteur;
mod schedule;
mod seat;
mod series;
mod setup;
mod summary;

pub use check::check;
pub use game_check::{GameCheck, check_game};
pub use participant::{Participant, renaming};
pub use played::GameSeed;
pub use reenactment::Reenactment;
pub use schedule::Schedule;
pub use series::Series;
pub use setup::{GameSetup, Saving};
pub use summary::Summary;
