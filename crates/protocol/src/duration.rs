//! Lengths of time, as people write them on a command line or in the config.

use std::time::Duration;

#[derive(Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BadDuration {
    #[error("give a time with its unit, such as 500ms, 30s or 10m")]
    Unreadable,
    #[error("give a time above zero")]
    Zero,
}

/// Reads a time such as `30s` or `1h 30m`. Letter case does not matter, so `5M` is five minutes.
pub fn parse_duration(text: &str) -> Result<Duration, BadDuration> {
    humantime::parse_duration(&text.trim().to_ascii_lowercase())
        .map_err(|_| BadDuration::Unreadable)
}

/// As [`parse_duration`], but refuses zero.
pub fn parse_positive_duration(text: &str) -> Result<Duration, BadDuration> {
    let duration = parse_duration(text)?;
    if duration.is_zero() {
        Err(BadDuration::Zero)
    } else {
        Ok(duration)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_mean_the_same_in_any_letter_case() {
        for text in ["5m", "5M", " 5 MIN ", "300S", "300000Ms"] {
            assert_eq!(parse_duration(text), Ok(Duration::from_secs(300)), "{text}");
        }
    }

    #[test]
    fn a_time_needs_a_unit_and_a_limit_needs_a_length() {
        assert_eq!(parse_duration("5"), Err(BadDuration::Unreadable));
        assert_eq!(parse_duration("0s"), Ok(Duration::ZERO));
        assert_eq!(parse_positive_duration("0s"), Err(BadDuration::Zero));
    }
}
