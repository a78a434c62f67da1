//! How strong a player is.

mod elo;
mod ladder;

pub use elo::{Decision, Pairs, Sprt};
pub use ladder::{Rating, rate};
