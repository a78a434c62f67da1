//! Numbers on a grid, written in lowest terms.

use std::fmt;
use std::str::FromStr;

use super::ratio::Ratio;
use super::ratio_parser::NotANumber;

/// A whole number of steps of `1/STEPS`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Steps<const STEPS: i64>(pub i64);

impl<const STEPS: i64> Steps<STEPS> {
    /// The numerator, without its sign, and the denominator. The only prime factors of any grid are
    /// 2, 3 and 5, so only they can cancel.
    fn lowest_terms(self) -> (u64, u64) {
        let twos = self.0.trailing_zeros().min(STEPS.trailing_zeros());
        let common = (self.shared_power::<3>() * self.shared_power::<5>()) << twos;
        (
            self.0.unsigned_abs() / common,
            STEPS.unsigned_abs() / common,
        )
    }

    /// The highest power of a prime that divides both parts.
    fn shared_power<const PRIME: u64>(self) -> u64 {
        let mut shared = 1;
        let mut power = PRIME;
        while STEPS.unsigned_abs().is_multiple_of(power) {
            if self.0.unsigned_abs().is_multiple_of(power) {
                shared = power;
            }
            power *= PRIME;
        }
        shared
    }

    /// Writes `n/d`, for whole numbers too, because bots read `%d/%d`.
    pub fn write(self, line: &mut String) {
        let (numerator, denominator) = self.lowest_terms();
        if self.0 < 0 {
            line.push('-');
        }
        let mut digits = itoa::Buffer::new();
        line.push_str(digits.format(numerator));
        line.push('/');
        line.push_str(digits.format(denominator));
    }
}

impl<const STEPS: i64> FromStr for Steps<STEPS> {
    type Err = NotANumber;

    fn from_str(text: &str) -> Result<Self, NotANumber> {
        Ok(Self(text.parse::<Ratio>()?.nearest(STEPS)))
    }
}

impl<const STEPS: i64> fmt::Display for Steps<STEPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        match self.lowest_terms() {
            (whole, 1) => write!(f, "{sign}{whole}"),
            (numerator, denominator) => write!(f, "{sign}{numerator}/{denominator}"),
        }
    }
}
