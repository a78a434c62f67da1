//! The grids on which the physics is exact. Each constant is how many steps make one whole.

use super::ratio::Ratio;

/// A tank moves `speed × direction` of these in a tick.
pub const POSITION: i64 = SPEED * 60 * DIRECTION;
pub const CORNER: i64 = 120;
/// The grid of a direction's x and y, and of radar readings.
pub const DIRECTION: i64 = 1080;
pub const TURN: i64 = 6_912_000;
pub const SPEED: i64 = 14_400;
pub const CHARGE: i64 = 360;
pub const LIFE: i64 = 24 * CHARGE * CHARGE;

pub const RADIUS: i64 = POSITION / 2;
pub const MOST_TURRET_TURN: i64 = TURN / 180;
pub const MOST_RADAR_TURN: i64 = TURN / 40;
pub const TICKS_PER_SECOND: u32 = 120;

/// Rounds to nearest, with halves to even, for magnitudes under 2⁵¹. On x86, `round_ties_even`
/// would be a call into the C library.
pub fn round(number: f64) -> i64 {
    /// Near this value, consecutive doubles differ by 1. Adding it therefore rounds, and the bits
    /// of the sum count in whole numbers.
    const WHOLE: f64 = (3u64 << 51) as f64;
    (number + WHOLE).to_bits() as i64 - WHOLE.to_bits() as i64
}

/// `(|x| + x²)/24` of a life, for `x = amount/whole`.
pub fn damage(amount: i64, whole: i64) -> i64 {
    Ratio::new(amount.abs() * whole + amount * amount, 24 * whole * whole).nearest(LIFE)
}

/// The same angle in `0..TURN`. Most angles are in that range already, and need no division.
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

/// Life as a percentage. It is rounded up, so that a living tank never shows 0%.
pub fn percent(life: i64) -> String {
    format!("{}%", (life * 100 + LIFE - 1) / LIFE)
}
