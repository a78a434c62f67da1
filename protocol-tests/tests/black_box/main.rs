//! Matchline as its users meet it. The tests use signals and `sh`, and so need Unix.

mod adapter;
mod local;
mod mafia;
mod serving;
mod tankode;
mod transcripts;
