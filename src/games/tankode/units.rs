//! The grids on which the physics is exact. Each constant is how many steps make one whole.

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

/// To nearest, with halves to even, for sizes under 2⁵¹. `round_ties_even` would be a call into the
/// C library on x86.
pub fn round(number: f64) -> i64 {
    /// Near here, a double has no fraction, and its bits count in ones.
    const WHOLE: f64 = (3u64 << 51) as f64;
    (number + WHOLE).to_bits() as i64 - WHOLE.to_bits() as i64
}

/// `(|x| + x²)/24` of a life, for `x = amount/whole`.
pub fn damage(amount: i64, whole: i64) -> i64 {
    Ratio::new(amount.abs() * whole + amount * amount, 24 * whole * whole).nearest(LIFE)
}

/// The same angle, from 0 up to a turn. Most are there already, and need no division.
pub fn within_turn(angle: i64) -> i64 {
    if (0..TURN).contains(&angle) {
        angle
    } else {
        angle.rem_euclid(TURN)
    }
}

/// The shorter way round from one angle to another.
pub fn turn_between(from: i64, to: i64) -> i64 {
    (to - from + TURN / 2).rem_euclid(TURN) - TURN / 2
}
