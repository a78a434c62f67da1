//! The options that `create`, `edit` and `clone` share.

use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::civil::{DateTime, Time};
use jiff::{Timestamp, ZonedDateTime};
use matchline_protocol::{Name, parse_duration};

use crate::games::{Level, Settings};
use crate::tournament::{Format, PlanChanges, TimeSetting};

#[derive(clap::Args)]
pub struct PlanOptions {
    /// How many matches two opponents play when they meet, with the seats alternating [default: 1]
    #[arg(long, value_name = "N")]
    games: Option<u32>,
    /// How many rounds, for swiss and tables only
    ///
    /// A Swiss has by default as many as a knockout: 3 for 5 to 8 entrants, 4 for 9 to 16, and so
    /// on.
    ///
    /// At tables, a round is one match for each entrant, and the default is 10. There --games only
    /// multiplies: --rounds 5 --games 2 gives everyone 10 matches, and --games 4 alone gives 4.
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// A setting for every match, such as time=5000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// How long an entrant may be away before it forfeits [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    wait: Option<Duration>,
    /// An opponent for everyone in a gauntlet: a registered player, house or house-random
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_baseline)]
    baseline: Vec<Name>,
    /// Hold each round after the first until `tournament next`
    #[arg(long, value_name = "yes|no")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "yes")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    round_at_a_time: Option<bool>,
    /// Start by itself: at 18:00, at "2030-05-01 18:00", in 10m, or never
    #[arg(long, value_name = "TIME", value_parser = parse_start)]
    start_at: Option<TimeSetting>,
    /// Play the bots that were handed in, and no connections
    #[arg(long, value_name = "yes|no")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "yes")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    hosted: Option<bool>,
    /// Take the versions that were handed in by then: 18:00, "2030-05-01 18:00", 10m, or never
    /// [default: the start]
    #[arg(long, value_name = "TIME", value_parser = parse_deadline)]
    deadline: Option<TimeSetting>,
    /// Decides the seeding and every match's seed, so that the same bots give the same standings
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

/// Changes to a plan that exists.
#[derive(clap::Args)]
pub struct ChangeOptions {
    /// How entrants are paired
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Put a setting back to the game's default
    #[arg(long, value_name = "KEY")]
    unset: Vec<String>,
    #[command(flatten)]
    options: PlanOptions,
}

impl PlanOptions {
    pub fn changes(self) -> anyhow::Result<PlanChanges> {
        let wait_ms = self
            .wait
            .map(|wait| wait.as_millis().try_into())
            .transpose()
            .context("--wait is too long")?;
        Ok(PlanChanges {
            games: self.games,
            rounds: self.rounds,
            set: Settings::parse(self.set)?,
            wait_ms,
            baselines: Some(self.baseline).filter(|baselines| !baselines.is_empty()),
            round_at_a_time: self.round_at_a_time,
            start: self.start_at,
            hosted: self.hosted,
            deadline: self.deadline,
            seed: self.seed,
            ..PlanChanges::default()
        })
    }
}

impl ChangeOptions {
    pub fn changes(self) -> anyhow::Result<PlanChanges> {
        Ok(PlanChanges {
            format: self.format,
            unset: self.unset,
            ..self.options.changes()?
        })
    }
}

fn parse_baseline(text: &str) -> anyhow::Result<Name> {
    match Level::from_house_name(text.trim()) {
        Some(level) => Ok(level.player_name(1)),
        None => Ok(text.trim().parse()?),
    }
}

pub fn parse_start(text: &str) -> anyhow::Result<TimeSetting> {
    parse_or_never(text, parse_future)
}

fn parse_deadline(text: &str) -> anyhow::Result<TimeSetting> {
    parse_or_never(text, parse_moment)
}

fn parse_or_never(
    text: &str,
    parse: fn(&str, &ZonedDateTime) -> anyhow::Result<Timestamp>,
) -> anyhow::Result<TimeSetting> {
    if text.trim().eq_ignore_ascii_case("never") {
        return Ok(TimeSetting::OnOrder);
    }
    let moment = parse(text, &ZonedDateTime::now())?;
    Ok(TimeSetting::UnixMs(moment.as_millisecond()))
}

/// A time of day is today's, and one without an offset is in the time zone of `now`.
fn parse_moment(text: &str, now: &ZonedDateTime) -> anyhow::Result<Timestamp> {
    let text = text.trim();
    let zone = now.time_zone().clone();
    let moment = if let Ok(wait) = parse_duration(text) {
        now.timestamp().checked_add(wait)?
    } else if let Ok(moment) = text.parse::<Timestamp>() {
        moment
    } else if let Ok(local) = text.parse::<DateTime>() {
        local.to_zoned_datetime(zone)?.timestamp()
    } else {
        // The padding turns 9:00 into 09:00.
        let time: Time = format!("{text:0>5}")
            .parse()
            .ok()
            .context("write it as 18:00, \"2030-05-01 18:00\" or 10m")?;
        DateTime::from_parts(now.date(), time)
            .to_zoned_datetime(zone)?
            .timestamp()
    };
    Ok(moment)
}

fn parse_future(text: &str, now: &ZonedDateTime) -> anyhow::Result<Timestamp> {
    let moment = parse_moment(text, now)?;
    ensure!(
        moment >= now.timestamp(),
        "that is in the past, as it is {} now; give a later time",
        now.strftime("%F %R")
    );
    Ok(moment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_is_read_in_local_time_and_must_lie_ahead() {
        let now: ZonedDateTime = "2030-05-01T08:30+02:00[+02:00]".parse().unwrap();
        let read = |text| {
            parse_future(text, &now)
                .map(|moment| moment.to_string())
                .map_err(|why| why.to_string())
        };
        for text in [
            "9:00",
            " 09:00 ",
            "30M",
            "2030-05-01 09:00",
            "2030-05-01T07:00:00Z",
        ] {
            assert_eq!(read(text).as_deref(), Ok("2030-05-01T07:00:00Z"), "{text}");
        }
        assert!(read("8:00").unwrap_err().contains("in the past"));
        assert!(read("tomorrow").unwrap_err().contains("write it as"));
    }
}
