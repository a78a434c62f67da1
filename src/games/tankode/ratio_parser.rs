//! Reads numbers as bots write them: `3/4`, `-1`, `0.25` or `1e-05`.

use std::str::FromStr;

use super::ratio::Ratio;

/// Digits past the eighteenth, which is more than a double holds, are dropped.
const KEPT_DIGITS: usize = 18;
/// The smallest number that has [`KEPT_DIGITS`] digits, and so takes no more.
const FULL: u64 = 10u64.pow(KEPT_DIGITS as u32 - 1);

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("write numbers like 1, -1/2 or 0.25, and never divide by zero")]
pub struct NotANumber;

/// `digits × 10^exponent`.
struct Decimal {
    digits: i64,
    exponent: i64,
}

#[derive(Default)]
struct DigitCount {
    total: i64,
    /// How many of them did not fit in [`KEPT_DIGITS`].
    dropped: i64,
}

impl Ratio {
    /// The fast path for the usual spellings: `-1`, `3/4` and `0.25`. Reads one at the front of
    /// `text`, and returns the rest too. After `None`, [`FromStr`] may still accept the text.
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
                let place_count = (places.len() - rest.len()) as u32;
                (digits, 10i64.wrapping_pow(place_count), rest)
            }
            _ => (whole, 1, after_whole),
        };
        let is_usual = after_whole.len() < unsigned.len()
            && unsigned.len() - rest.len() <= KEPT_DIGITS
            && denominator != 0;
        is_usual.then(|| (Self::new(sign * numerator, denominator), rest))
    }
}

impl FromStr for Ratio {
    type Err = NotANumber;

    fn from_str(text: &str) -> Result<Self, NotANumber> {
        let mut rest = text.as_bytes();
        let above = decimal(&mut rest).ok_or(NotANumber)?;
        let below = if skip(&mut rest, b'/') {
            decimal(&mut rest).ok_or(NotANumber)?
        } else {
            Decimal {
                digits: 1,
                exponent: 0,
            }
        };
        if below.digits == 0 || !rest.is_empty() {
            return Err(NotANumber);
        }
        let ratio = Self::new(above.digits * below.digits.signum(), below.digits.abs());
        Ok(ratio.times_ten_to(above.exponent - below.exponent))
    }
}

/// Appends the digits at the front of `text` to `number`, and returns the rest of the text too. Too
/// many digits wrap around, so the caller must check how many there were.
fn leading_digits(mut number: i64, mut text: &[u8]) -> (i64, &[u8]) {
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        number = number
            .wrapping_mul(10)
            .wrapping_add(i64::from(digit - b'0'));
        text = rest;
    }
    (number, text)
}

/// Takes a decimal number off the front of `rest`.
fn decimal(rest: &mut &[u8]) -> Option<Decimal> {
    let sign = take_sign(rest);
    let mut digits = 0;
    let whole = append_digits(rest, &mut digits);
    let places = if skip(rest, b'.') {
        append_digits(rest, &mut digits)
    } else {
        DigitCount::default()
    };
    let mut exponent = whole.dropped - (places.total - places.dropped);
    if skip(rest, b'e') || skip(rest, b'E') {
        let exponent_sign = take_sign(rest);
        let mut written = 0;
        if append_digits(rest, &mut written).total == 0 {
            return None;
        }
        exponent += exponent_sign * written as i64;
    }
    if whole.total + places.total == 0 {
        return None;
    }
    Some(Decimal {
        digits: sign * digits as i64,
        exponent,
    })
}

/// Moves the digits at the front of `rest` onto the end of `number`.
fn append_digits(rest: &mut &[u8], number: &mut u64) -> DigitCount {
    let mut count = DigitCount::default();
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        if *number < FULL {
            *number = *number * 10 + u64::from(digit - b'0');
        } else {
            count.dropped += 1;
        }
        *rest = after;
        count.total += 1;
    }
    count
}

fn take_sign(rest: &mut &[u8]) -> i64 {
    if skip(rest, b'-') {
        return -1;
    }
    skip(rest, b'+');
    1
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
    fn the_fast_path_agrees_with_the_full_parser() {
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
