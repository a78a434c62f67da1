//! Matchline as its users meet it. The tests use signals and `sh`, and so need Unix.

mod accounts;
mod adapter;
mod local;
mod mafia;
mod records;
mod serving;
mod spectators;
mod tankode;
mod tournaments;
mod transcripts;
