//! What a bot is told through its environment.

use std::ffi::OsString;

/// Holds a number for a bot to seed its randomness with, so that a match can be repeated.
pub const SEED_VARIABLE: &str = "MATCHLINE_SEED";

/// The variables that a bot gets besides those that it inherits.
pub(crate) type Environment = Vec<(&'static str, OsString)>;
