//! Matchline as its users meet it. The tests use signals and `sh`, and so need Unix.

mod accounts;
mod adapter;
mod layout;
mod limits;
mod local;
mod mafia;
mod records;
mod resume;
mod serving;
mod spectators;
mod tankode;
mod tls;
mod tournaments;
mod transcripts;
