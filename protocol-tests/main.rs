//! Matchline as its users meet it. The tests use signals and `sh`, and so need Unix.

mod accounts;
mod adapter;
mod connections;
mod engines;
mod games;
mod hosting;
mod layout;
mod lobby;
mod local;
mod organising;
mod records;
mod transcripts;
