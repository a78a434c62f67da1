//! Numbers as bots write them: `3/4`, `-1`, `0.25` or `1e-05`.

use std::fmt;
use std::str::FromStr;

/// Digits past the eighteenth, which is more than a double holds, are dropped.
const FULL: u64 = 10u64.pow(17);
/// Keeps both parts so small that multiplying by the finest grid cannot overflow.
const PART_LIMIT: i128 = 10i128.pow(28);
/// Far beyond the exponent at which every number clamps or rounds to zero.
const EXPONENT_LIMIT: i64 = 64;

/// The denominator is positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    numerator: i128,
    denominator: i128,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("write numbers like 1, -1/2 or 0.25, and never divide by zero")]
pub struct NotANumber;

impl Ratio {
    pub const fn new(numerator: i64, denominator: i64) -> Self {
        Self { numerator: numerator as i128, denominator: denominator as i128 }
    }

    /// Clamps to ±1.
    pub fn clamped(self) -> Self {
        Self { numerator: self.numerator.clamp(-self.denominator, self.denominator), ..self }
    }

    /// In steps of `1/steps`, rounded down.
    pub fn floor(self, steps: i64) -> i64 {
        self.divide(steps).0
    }

    /// In steps of `1/steps`, rounded to nearest, and halves to even.
    pub fn nearest(self, steps: i64) -> i64 {
        if self.denominator == 1 {
            return saturate(self.numerator * i128::from(steps));
        }
        let (floor, remainder) = self.divide(steps);
        floor + i64::from(2 * remainder + i128::from(floor & 1) > self.denominator)
    }

    fn divide(self, steps: i64) -> (i64, i128) {
        let scaled = self.numerator * i128::from(steps);
        let floor = match (i64::try_from(scaled), i64::try_from(self.denominator)) {
            (Ok(scaled), Ok(denominator)) => scaled.div_euclid(denominator).into(),
            _ => scaled.div_euclid(self.denominator),
        };
        (saturate(floor), scaled - floor * self.denominator)
    }
}

/// With room left for arithmetic.
fn saturate(number: i128) -> i64 {
    number.clamp(-1 << 60, 1 << 60) as i64
}

impl FromStr for Ratio {
    type Err = NotANumber;

    fn from_str(text: &str) -> Result<Self, NotANumber> {
        let mut rest = text.as_bytes();
        let (numerator, up) = decimal(&mut rest).ok_or(NotANumber)?;
        let (denominator, down) = if skip(&mut rest, b'/') { decimal(&mut rest).ok_or(NotANumber)? } else { (1, 0) };
        if denominator == 0 || !rest.is_empty() {
            return Err(NotANumber);
        }
        let mut parts = [numerator * denominator.signum(), denominator.abs()].map(i128::from);
        let (growing, shrinking) = if up > down { (0, 1) } else { (1, 0) };
        for _ in 0..(up - down).abs().min(EXPONENT_LIMIT) {
            if parts[growing].abs() < PART_LIMIT { parts[growing] *= 10 } else { parts[shrinking] /= 10 }
        }
        Ok(Self { numerator: parts[0], denominator: parts[1].max(1) })
    }
}

/// Takes a decimal number off the front, as digits and a power of ten.
fn decimal(rest: &mut &[u8]) -> Option<(i64, i64)> {
    let (sign, mut digits) = (sign(rest), 0);
    let (whole, dropped) = append_digits(rest, &mut digits);
    let (places, dropped_places) = if skip(rest, b'.') { append_digits(rest, &mut digits) } else { (0, 0) };
    let mut exponent = dropped - (places - dropped_places);
    if skip(rest, b'e') || skip(rest, b'E') {
        let (sign, mut written) = (self::sign(rest), 0);
        (append_digits(rest, &mut written).0 > 0).then_some(())?;
        exponent += sign * written as i64;
    }
    (whole + places > 0).then_some((sign * digits as i64, exponent))
}

/// Returns how many digits there were, and how many of them did not fit.
fn append_digits(rest: &mut &[u8], number: &mut u64) -> (i64, i64) {
    let (mut count, mut dropped) = (0, 0);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        if *number < FULL {
            *number = *number * 10 + u64::from(digit - b'0')
        } else {
            dropped += 1
        }
        (*rest, count) = (after, count + 1);
    }
    (count, dropped)
}

fn sign(rest: &mut &[u8]) -> i64 {
    if !skip(rest, b'+') && skip(rest, b'-') { -1 } else { 1 }
}

fn skip(rest: &mut &[u8], byte: u8) -> bool {
    rest.strip_prefix(&[byte]).map(|after| *rest = after).is_some()
}

/// A whole number of steps of `1/STEPS`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Steps<const STEPS: i64>(pub i64);

impl<const STEPS: i64> Steps<STEPS> {
    /// Every grid is made of these primes, so lowest terms need only divisions by constants.
    fn lowest_terms(self) -> (i64, i64) {
        let twos = self.0.trailing_zeros().min(STEPS.trailing_zeros());
        let (mut numerator, mut denominator) = (self.0 >> twos, STEPS >> twos);
        for prime in [3, 5] {
            while numerator % prime == 0 && denominator % prime == 0 {
                (numerator, denominator) = (numerator / prime, denominator / prime);
            }
        }
        (numerator, denominator)
    }

    /// Writes `n/d`, for whole numbers too, because bots read `%d/%d`.
    pub fn write(self, line: &mut String) {
        let ((numerator, denominator), mut digits) = (self.lowest_terms(), itoa::Buffer::new());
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
        match self.lowest_terms() {
            (whole, 1) => write!(f, "{whole}"),
            (numerator, denominator) => write!(f, "{numerator}/{denominator}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn thousandths(text: &str) -> i64 {
        text.parse::<Ratio>().unwrap().clamped().nearest(1000)
    }

    #[test]
    fn every_spelling_is_read_exactly() {
        let spellings =
            ["1/4", "-1/-4", "+.25", "0.250", "25e-2", "0.025E+1", "0.5/2", "250000000000000000000000/1e24"];
        assert_eq!(spellings.map(thousandths), [250; 8]);
        assert_eq!(["0.0005", "0.0015", "-0.0025", "0.00051"].map(thousandths), [0, 2, -2, 1]);
    }

    #[test]
    fn extreme_numbers_clamp_or_vanish() {
        let (huge, tiny) = ("9".repeat(4000), format!("0.{}1", "0".repeat(4000)));
        let texts = [&huge, "-1e99999999999999999999", &tiny, "1e-400", "0e999", &format!("{huge}/{huge}")];
        assert_eq!(texts.map(thousandths), [1000, -1000, 0, 0, 0, 1000]);
    }

    #[test]
    fn other_words_are_refused() {
        for text in ["", "-", ".", "1/0", "0/0", "nan", "inf", "1e", "1/2/3", "1,5", "0x1", "+-1"] {
            assert_eq!(text.parse::<Ratio>(), Err(NotANumber), "{text}");
        }
    }
}
