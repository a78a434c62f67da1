//! The adapter, with real bots.

mod bots;
mod diagnostics;
mod match_file;
mod outages;
