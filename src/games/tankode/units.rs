//! The grids on which the physics is exact. Each constant is how many steps make one whole.

use std::f64::consts::TAU;

use super::geometry::Vector;
use super::ratio::Ratio;

/// A tank moves `speed × direction` of these in a tick.
pub const POSITION: i64 = SPEED * 60 * DIRECTION;
pub const CORNER: i64 = 120;
/// Of the parts of a direction, and of radar readings.
pub const DIRECTION: i64 = 1080;
pub const TURN: i64 = 6_912_000;
pub const SPEED: i64 = 14_400;
pub const CHARGE: i64 = 360;
pub const LIFE: i64 = 24 * CHARGE * CHARGE;

pub const RADIUS: i64 = POSITION / 2;
pub const MOST_TURRET_TURN: i64 = TURN / 180;
pub const MOST_RADAR_TURN: i64 = TURN / 40;
pub const TICKS_PER_SECOND: u32 = 120;

/// Angle 0 is along +y, and angles grow counterclockwise.
pub fn direction(angle: i64) -> Vector {
    let (sin, cos) = libm::sincos(TAU * ((angle + TURN / 4).rem_euclid(TURN) as f64 / TURN as f64));
    Vector { x: round(cos * DIRECTION as f64), y: round(sin * DIRECTION as f64) }
}

/// To nearest, with halves to even. `round_ties_even` would be a call into the C library on x86.
pub fn round(number: f64) -> i64 {
    /// From here up, a double has no fraction.
    const WHOLE: f64 = (3u64 << 51) as f64;
    (number + WHOLE - WHOLE) as i64
}

/// `(|x| + x²)/24` of a life, for `x = amount/whole`.
pub fn damage(amount: i64, whole: i64) -> i64 {
    Ratio::new(amount.abs() * whole + amount * amount, 24 * whole * whole).nearest(LIFE)
}

/// The shorter way round from one angle to another.
pub fn turn_between(from: i64, to: i64) -> i64 {
    (to - from + TURN / 2).rem_euclid(TURN) - TURN / 2
}
