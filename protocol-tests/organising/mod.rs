//! Classes and tournaments.

mod class;
mod tournaments;
