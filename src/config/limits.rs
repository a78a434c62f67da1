//! The `[limits]` table. A value so low that no client could play is refused.

use std::num::NonZeroU32;
use std::time::Duration;

use matchline_protocol::{BadDuration, MAX_LINE, parse_duration, parse_positive_duration};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    #[serde(deserialize_with = "at_least::<256, _>")]
    pub line_bytes: usize,
    #[serde(deserialize_with = "at_least::<1, _>")]
    pub lines_ahead: usize,
    #[serde(deserialize_with = "at_least::<16384, _>")]
    pub ignored_bytes: usize,
    #[serde(deserialize_with = "at_least::<131072, _>")]
    pub unread_bytes: usize,
    pub commands_per_second: NonZeroU32,
    pub registrations_per_hour: NonZeroU32,
    pub failed_logins_per_minute: NonZeroU32,
    #[serde(deserialize_with = "at_least::<1, _>")]
    pub connections: usize,
    #[serde(deserialize_with = "at_least::<1, _>")]
    pub connections_per_address: usize,
    #[serde(deserialize_with = "at_least::<1, _>")]
    pub web_connections: usize,
    pub input_megabytes_per_address: usize,
    pub exempt_loopback: bool,
    pub rooms: usize,
    #[serde(deserialize_with = "at_least::<1, _>")]
    pub referees: usize,
    pub folder_seats_per_address: usize,
    pub house_matches: usize,
    pub house_matches_per_address: usize,
    #[serde(deserialize_with = "positive_duration")]
    pub handshake: Duration,
    #[serde(deserialize_with = "positive_duration")]
    pub idle: Duration,
    #[serde(deserialize_with = "duration")]
    pub grace: Duration,
    #[serde(deserialize_with = "duration")]
    pub lag: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        let rate = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
        Self {
            line_bytes: MAX_LINE,
            lines_ahead: 16_384,
            ignored_bytes: 16 << 20,
            unread_bytes: 1 << 20,
            commands_per_second: rate(50),
            registrations_per_hour: rate(100),
            failed_logins_per_minute: rate(20),
            connections: 16_384,
            connections_per_address: 256,
            web_connections: 2048,
            input_megabytes_per_address: 256,
            exempt_loopback: true,
            rooms: 8192,
            referees: 128,
            folder_seats_per_address: 64,
            house_matches: 256,
            house_matches_per_address: 16,
            handshake: Duration::from_secs(10),
            idle: Duration::from_secs(600),
            grace: Duration::from_secs(15),
            lag: Duration::from_millis(250),
        }
    }
}

fn at_least<'de, const LEAST: usize, D: Deserializer<'de>>(file: D) -> Result<usize, D::Error> {
    let value = usize::deserialize(file)?;
    if value < LEAST {
        Err(D::Error::custom(format!("give at least {LEAST}")))
    } else {
        Ok(value)
    }
}

fn duration<'de, D: Deserializer<'de>>(file: D) -> Result<Duration, D::Error> {
    let text = String::deserialize(file).unwrap_or_default();
    parse_duration(&text).map_err(duration_error)
}

pub(super) fn positive_duration<'de, D: Deserializer<'de>>(file: D) -> Result<Duration, D::Error> {
    let text = String::deserialize(file).unwrap_or_default();
    parse_positive_duration(&text).map_err(duration_error)
}

fn duration_error<E: Error>(why: BadDuration) -> E {
    match why {
        BadDuration::Unreadable => E::custom("give a time with its unit, such as '30s'"),
        other => E::custom(other),
    }
}
