//! Estimates of playing strength: on the ladder, between two bots, and within a pool of bots.

mod elo;
mod ladder;
#[cfg(test)]
mod ladder_tests;
mod matrix;
mod pool;
#[cfg(test)]
mod pool_tests;
mod scale;
#[cfg(test)]
pub mod simulation;

pub use elo::{Pairs, Sprt, SprtDecision};
pub use ladder::{DaysMeetings, FULL_MEETINGS, Rating, rate};
pub use pool::{Meetings, PoolRating, rate_pool};
