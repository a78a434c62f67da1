//! The units that all the ratings share.

use std::f64::consts::LN_10;

/// The Elo of one unit of log-odds: 400 points are odds of ten to one.
pub const ELO_SCALE: f64 = 400.0 / LN_10;
/// How many standard deviations a 95% interval reaches to each side.
pub const Z: f64 = 1.96;
