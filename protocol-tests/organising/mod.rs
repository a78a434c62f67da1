//! Classes and tournaments.

mod class;
mod confirmations;
pub mod course;
mod deadlines;
mod extensions;
mod marks;
mod sealed_matches;
mod tournaments;
