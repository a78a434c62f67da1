//! Numbers as bots write them: `3/4`, `-1`, `0.25` or `1e-05`.

use std::str::FromStr;

/// Digits past the eighteenth, which is more than a double holds, are dropped.
const KEPT_DIGITS: usize = 18;
/// From here up, a number has all the digits that are kept.
const FULL: u64 = 10u64.pow(KEPT_DIGITS as u32 - 1);
/// Keeps both parts so small that multiplying by the finest grid cannot overflow.
const PART_LIMIT: i128 = 10i128.pow(28);
/// Far beyond the exponent at which every number clamps or rounds to zero.
const EXPONENT_LIMIT: i64 = 64;

/// `numerator / denominator × 10^exponent`. The denominator is positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    numerator: i64,
    denominator: i64,
    /// Zero, unless the number is too large or too fine for the other two alone.
    exponent: i64,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("write numbers like 1, -1/2 or 0.25, and never divide by zero")]
pub struct NotANumber;

impl Ratio {
    pub const fn new(numerator: i64, denominator: i64) -> Self {
        Self {
            numerator,
            denominator,
            exponent: 0,
        }
    }

    /// A short way through the usual spellings: `-1`, `3/4` and `0.25`. It reads one at the front
    /// of `text`, and returns the rest too. Whatever it leaves is for [`FromStr`] to judge.
    #[inline]
    pub fn read_usual(text: &[u8]) -> Option<(Self, &[u8])> {
        let (sign, unsigned) = match text {
            [b'-', unsigned @ ..] => (-1, unsigned),
            _ => (1, text),
        };
        let (whole, after_whole) = leading_digits(0, unsigned);
        let (numerator, denominator, rest) = match after_whole {
            [b'/', below @ ..] => {
                let (denominator, rest) = leading_digits(0, below);
                (whole, denominator, rest)
            }
            [b'.', places @ ..] => {
                let (digits, rest) = leading_digits(whole, places);
                (
                    digits,
                    10i64.wrapping_pow((places.len() - rest.len()) as u32),
                    rest,
                )
            }
            _ => (whole, 1, after_whole),
        };
        let is_usual = after_whole.len() < unsigned.len()
            && unsigned.len() - rest.len() <= KEPT_DIGITS
            && denominator != 0;
        is_usual.then(|| (Self::new(sign * numerator, denominator), rest))
    }

    fn times_ten_to(self, exponent: i64) -> Self {
        let grown =
            |part: i64| part.checked_mul(10i64.checked_pow(exponent.abs().try_into().ok()?)?);
        let plain = if exponent > 0 {
            grown(self.numerator).map(|numerator| Self { numerator, ..self })
        } else {
            grown(self.denominator).map(|denominator| Self {
                denominator,
                ..self
            })
        };
        plain.unwrap_or(Self { exponent, ..self })
    }

    /// The numerator and the denominator, with the exponent worked in.
    fn wide_parts(self) -> [i128; 2] {
        let mut parts = [self.numerator, self.denominator].map(i128::from);
        let (growing, shrinking) = if self.exponent > 0 { (0, 1) } else { (1, 0) };
        for _ in 0..self.exponent.abs().min(EXPONENT_LIMIT) {
            if parts[growing].abs() < PART_LIMIT {
                parts[growing] *= 10
            } else {
                parts[shrinking] /= 10
            }
        }
        [parts[0], parts[1].max(1)]
    }

    /// Clamps to ±1.
    #[inline]
    pub fn clamped(self) -> Self {
        let is_beyond = if self.exponent == 0 {
            self.numerator.abs() > self.denominator
        } else {
            let [numerator, denominator] = self.wide_parts();
            numerator.abs() > denominator
        };
        if is_beyond {
            Self::new(self.numerator.signum(), 1)
        } else {
            self
        }
    }

    /// In steps of `1/steps`, rounded down.
    #[inline]
    pub fn floor(self, steps: i64) -> i64 {
        self.divide(steps).0
    }

    /// In steps of `1/steps`, rounded to nearest, and halves to even.
    #[inline]
    pub fn nearest(self, steps: i64) -> i64 {
        let (floor, rounds_up) = self.divide(steps);
        floor + i64::from(rounds_up)
    }

    /// The whole steps in the number, and whether the nearest is one more. Most numbers need only
    /// 64 bits.
    #[inline]
    fn divide(self, steps: i64) -> (i64, bool) {
        let Self {
            numerator,
            denominator,
            exponent,
        } = self;
        if exponent != 0 || i32::try_from(numerator).is_err() {
            return self.divide_wide(steps);
        }
        let scaled = numerator * steps;
        if denominator == 1 {
            return (scaled, false);
        }
        let floor = scaled.div_euclid(denominator);
        let remainder = scaled.rem_euclid(denominator);
        (floor, remainder + (floor & 1) > denominator - remainder)
    }

    #[cold]
    fn divide_wide(self, steps: i64) -> (i64, bool) {
        let [numerator, denominator] = self.wide_parts();
        let scaled = numerator * i128::from(steps);
        let floor = scaled.div_euclid(denominator);
        let remainder = scaled - floor * denominator;
        (
            saturate(floor),
            remainder + (floor & 1) > denominator - remainder,
        )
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
        let (denominator, down) = if skip(&mut rest, b'/') {
            decimal(&mut rest).ok_or(NotANumber)?
        } else {
            (1, 0)
        };
        if denominator == 0 || !rest.is_empty() {
            return Err(NotANumber);
        }
        Ok(Self::new(numerator * denominator.signum(), denominator.abs()).times_ten_to(up - down))
    }
}

/// Goes on from `number` with the digits at the front of `text`. Returns the rest too. Too many
/// digits wrap around.
fn leading_digits(mut number: i64, mut text: &[u8]) -> (i64, &[u8]) {
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        number = number
            .wrapping_mul(10)
            .wrapping_add(i64::from(digit - b'0'));
        text = rest;
    }
    (number, text)
}

/// Takes a decimal number off the front, as digits and a power of ten.
fn decimal(rest: &mut &[u8]) -> Option<(i64, i64)> {
    let sign = sign(rest);
    let mut digits = 0;
    let (whole, dropped) = append_digits(rest, &mut digits);
    let (places, dropped_places) = if skip(rest, b'.') {
        append_digits(rest, &mut digits)
    } else {
        (0, 0)
    };
    let mut exponent = dropped - (places - dropped_places);
    if skip(rest, b'e') || skip(rest, b'E') {
        let sign = self::sign(rest);
        let mut written = 0;
        let (exponent_digits, _) = append_digits(rest, &mut written);
        if exponent_digits == 0 {
            return None;
        }
        exponent += sign * written as i64;
    }
    (whole + places > 0).then_some((sign * digits as i64, exponent))
}

/// Returns how many digits there were, and how many of them did not fit.
fn append_digits(rest: &mut &[u8], number: &mut u64) -> (i64, i64) {
    let mut count = 0;
    let mut dropped = 0;
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        if *number < FULL {
            *number = *number * 10 + u64::from(digit - b'0')
        } else {
            dropped += 1
        }
        *rest = after;
        count += 1;
    }
    (count, dropped)
}

fn sign(rest: &mut &[u8]) -> i64 {
    if !skip(rest, b'+') && skip(rest, b'-') {
        -1
    } else {
        1
    }
}

fn skip(rest: &mut &[u8], byte: u8) -> bool {
    let Some(after) = rest.strip_prefix(&[byte]) else {
        return false;
    };
    *rest = after;
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn thousandths(text: &str) -> i64 {
        text.parse::<Ratio>().unwrap().clamped().nearest(1000)
    }

    #[test]
    fn every_spelling_is_read_exactly() {
        let spellings = [
            "1/4",
            "-1/-4",
            "+.25",
            "0.250",
            "25e-2",
            "0.025E+1",
            "0.5/2",
            "250000000000000000000000/1e24",
        ];
        assert_eq!(spellings.map(thousandths), [250; 8]);
        assert_eq!(
            ["0.0005", "0.0015", "-0.0025", "0.00051"].map(thousandths),
            [0, 2, -2, 1]
        );
    }

    #[test]
    fn extreme_numbers_clamp_or_vanish() {
        let huge = "9".repeat(4000);
        let tiny = format!("0.{}1", "0".repeat(4000));
        let texts = [
            &huge,
            "-1e99999999999999999999",
            &tiny,
            "1e-400",
            "0e999",
            &format!("{huge}/{huge}"),
        ];
        assert_eq!(texts.map(thousandths), [1000, -1000, 0, 0, 0, 1000]);
    }

    #[test]
    fn the_short_way_reads_what_the_long_way_does() {
        let parts = [
            "",
            "0",
            "7",
            "120",
            "00000000",
            "999999999",
            "999999999999999999",
            "18446744073709551616",
        ];
        let mut agreed = 0;
        for (sign, mark) in [
            ("", ""),
            ("-", ""),
            ("", "/"),
            ("-", "/"),
            ("", "."),
            ("-", "."),
        ] {
            for text in parts
                .iter()
                .flat_map(|first| parts.map(|second| format!("{sign}{first}{mark}{second}")))
            {
                if let Some((number, [])) = Ratio::read_usual(text.as_bytes()) {
                    assert_eq!(text.parse(), Ok(number), "{text}");
                    agreed += 1;
                }
            }
        }
        assert!(agreed > 100, "{agreed}");
    }

    #[test]
    fn other_words_are_refused() {
        for text in [
            "", "-", ".", "1/0", "0/0", "nan", "inf", "1e", "1/2/3", "1,5", "0x1", "+-1",
        ] {
            assert_eq!(text.parse::<Ratio>(), Err(NotANumber), "{text}");
        }
    }
}
