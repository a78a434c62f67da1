//! How strong a player is.

mod elo;

pub use elo::{Decision, Pairs, Sprt};
