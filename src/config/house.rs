//! The `[house]` table.

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use matchline_protocol::parse_duration;
use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of settings")]
pub struct HouseBots {
    /// How long a player waits in a public queue before house bots fill it.
    pub after: DurationOrNever,
    /// How many house bots may search at once.
    pub threads: NonZeroUsize,
}

/// How long to wait, which may be for ever.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum DurationOrNever {
    For(Duration),
    Forever,
}

impl Default for HouseBots {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self {
            after: DurationOrNever::For(Duration::from_secs(30)),
            threads: NonZeroUsize::new(cores / 2).unwrap_or(NonZeroUsize::MIN),
        }
    }
}

impl DurationOrNever {
    pub fn duration(self) -> Option<Duration> {
        match self {
            Self::For(duration) => Some(duration),
            Self::Forever => None,
        }
    }
}

impl FromStr for DurationOrNever {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        if text == "never" {
            return Ok(Self::Forever);
        }
        let advice = "give a time with its unit, such as 500ms, 30s or 10m, or the word never";
        parse_duration(&text).map(Self::For).map_err(|_| advice)
    }
}

impl TryFrom<String> for DurationOrNever {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
