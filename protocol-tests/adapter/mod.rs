//! The adapter, with real bots.

mod bots;
mod diagnostics;
mod first_use;
mod joining;
mod match_file;
mod outages;
mod python;
