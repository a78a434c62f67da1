//! Deadlines and starting times, as an organiser types them. A time means what was typed, or is
//! refused.

use anyhow::{Context, bail, ensure};
use jiff::ZonedDateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{OffsetConflict, TimeZone};
use matchline_protocol::parse_duration;

use crate::report::with_zone;
use crate::tournament::TimeSetting;

const ADVICE: &str = "write it as 18:00, \"2030-05-01 18:00\" or 10m. A time may end in an offset, \
                      such as -05:00 or Z for UTC, or in a zone, such as [America/New_York]";

/// A moment in the zone that was typed, or `None` for `never`.
#[derive(Clone)]
pub struct TypedTime(Option<ZonedDateTime>);

impl TypedTime {
    pub fn setting(&self) -> TimeSetting {
        match &self.0 {
            Some(moment) => TimeSetting::UnixMs(moment.timestamp().as_millisecond()),
            None => TimeSetting::OnOrder,
        }
    }

    pub fn confirmation(&self, option: &str) -> Option<String> {
        Some(confirmation(option, self.0.as_ref()?))
    }
}

/// Says how a time was understood, in its own zone.
pub fn confirmation(option: &str, moment: &ZonedDateTime) -> String {
    let has_passed = moment.timestamp() < jiff::Timestamp::now();
    let note = if has_passed { ", which has passed" } else { "" };
    format!(
        "{option} is {} {}{note}.",
        moment.strftime("%A"),
        with_zone(moment)
    )
}

pub fn parse_start(text: &str) -> anyhow::Result<TypedTime> {
    let now = ZonedDateTime::now();
    let start = or_never(text, &now)?;
    ensure!(
        start
            .0
            .as_ref()
            .is_none_or(|start| start.timestamp() >= now.timestamp()),
        "that is in the past, as it is {} now; give a later time",
        with_zone(&now)
    );
    Ok(start)
}

pub fn parse_deadline(text: &str) -> anyhow::Result<TypedTime> {
    or_never(text, &ZonedDateTime::now())
}

pub fn parse_time(text: &str) -> anyhow::Result<ZonedDateTime> {
    parse_moment(text, &ZonedDateTime::now())
}

fn or_never(text: &str, now: &ZonedDateTime) -> anyhow::Result<TypedTime> {
    if text.trim().eq_ignore_ascii_case("never") {
        return Ok(TypedTime(None));
    }
    Ok(TypedTime(Some(parse_moment(text, now)?)))
}

/// A time with no zone is in that of `now`, and one with no day is on today's date in its zone.
fn parse_moment(text: &str, now: &ZonedDateTime) -> anyhow::Result<ZonedDateTime> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("now") {
        return Ok(now.clone());
    }
    if let Ok(wait) = parse_duration(text) {
        return Ok(now.checked_add(wait)?);
    }
    let (day, time) = split_day(text);
    if let (Some(day), "") = (day, time.as_str()) {
        bail!("a day alone could mean its start or its end; add the time, as in \"{day} 23:59\"");
    }
    // Pieces need a day. Which one is today depends on the zone, so it is put in afterwards.
    let written = format!("{}T{time}", day.unwrap_or("2000-01-01"));
    let pieces = Pieces::parse(&written)
        .ok()
        .filter(|_| time.get(2..3) == Some(":"))
        .context(ADVICE)?;
    let offset = pieces.to_numeric_offset();
    let named_zone = pieces
        .to_time_zone()
        .ok()
        .context("there is no such zone; write one as [America/New_York]")?;
    // The zone database has a few abbreviations, but `EST` there keeps no summer time.
    ensure!(
        named_zone
            .as_ref()
            .and_then(TimeZone::iana_name)
            .is_none_or(|name| name.contains('/') || name == "UTC"),
        "name a zone by its place, as in [America/New_York]"
    );
    let zone = named_zone
        .or(offset.map(TimeZone::fixed))
        .unwrap_or_else(|| now.time_zone().clone());
    let date = match day {
        Some(_) => pieces.date(),
        None => now.timestamp().to_zoned_datetime(zone.clone()).date(),
    };
    let local = date.to_datetime(pieces.time().context(ADVICE)?);
    let candidates = match offset {
        Some(offset) => OffsetConflict::Reject
            .resolve(local, offset, zone)
            .ok()
            .context("that zone has another offset at that time; give only one of the two")?,
        None => zone.into_ambiguous_zoned_datetime(local),
    };
    candidates.unambiguous().ok().context(
        "the clocks change then, so that time comes twice or not at all; give another, or add an \
         offset such as -05:00",
    )
}

/// The day if there is one, and the rest as the parser needs it: no spaces, and `9:00` as `09:00`.
fn split_day(text: &str) -> (Option<&str>, String) {
    let (day, rest) = match text.split_at_checked("2030-05-01".len()) {
        Some((day, rest)) if day.parse::<jiff::civil::Date>().is_ok() => {
            (Some(day), rest.trim_start_matches(['T', 't']))
        }
        _ => (None, text),
    };
    let time: String = rest.split_whitespace().collect();
    let padding = if time.get(1..2) == Some(":") { "0" } else { "" };
    (day, format!("{padding}{time}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let now: ZonedDateTime = "2030-05-01T02:30+02:00[Europe/Berlin]".parse().unwrap();
        parse_moment(text, &now).map_or_else(|why| why.to_string(), |moment| with_zone(&moment))
    }

    #[test]
    fn a_time_keeps_the_zone_that_was_typed() {
        for text in [
            "3:00",
            " 03:00 ",
            "30M",
            "2030-05-01 3:00",
            "2030-05-01T03:00:00",
        ] {
            assert_eq!(
                read(text),
                "2030-05-01 03:00:00 +02:00 (Europe/Berlin)",
                "{text}"
            );
        }
        for (text, meant) in [
            (
                "18:00[America/New_York]",
                "2030-04-30 18:00:00 -04:00 (America/New_York)",
            ),
            (
                "2030-01-05 18:00 [America/New_York]",
                "2030-01-05 18:00:00 -05:00 (America/New_York)",
            ),
            ("23:00-05:00", "2030-04-30 23:00:00 -05:00"),
            ("2030-05-01T07:00Z", "2030-05-01 07:00:00 +00:00 (UTC)"),
            (
                "2030-10-27 02:30+01:00[Europe/Berlin]",
                "2030-10-27 02:30:00 +01:00 (Europe/Berlin)",
            ),
        ] {
            assert_eq!(read(text), meant);
        }
    }

    #[test]
    fn a_time_that_could_mean_something_else_is_refused() {
        for (text, cause) in [
            ("2030-05-01", "its start or its end"),
            ("2030-10-27 02:30", "the clocks change"),
            ("2030-03-31 02:30", "the clocks change"),
            ("18:00[America/Gotham]", "no such zone"),
            ("2030-05-01 18:00+01:00[America/New_York]", "another offset"),
            ("18:00 EST", "write it as"),
            ("6:00pm", "write it as"),
            ("2030", "write it as"),
            ("tomorrow", "write it as"),
        ] {
            assert!(read(text).contains(cause), "{text}: {}", read(text));
        }
        let past = parse_start("2001-05-01 18:00").err().unwrap();
        assert!(past.to_string().contains("in the past"));
    }
}
