//! How strong a player is.

mod elo;
mod ladder;
#[cfg(test)]
mod ladder_tests;
mod pool;
#[cfg(test)]
mod pool_tests;
mod scale;

pub use elo::{Decision, Pairs, Sprt};
pub use ladder::{DaysMeetings, FULL_MEETINGS, Rating, rate};
pub use pool::{Meetings, PoolRating, rate_pool};
