//! Which matches someone asks for, on the command line or in the API.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use matchline_protocol::{Name, quote};
use serde::Deserialize;

use super::reader::Reader;
use crate::games::{Fault, Verdict};
use crate::runner::Record;

/// A filter as it was typed.
#[derive(Default, Deserialize, clap::Args)]
pub struct FilterOptions {
    /// Only this game's
    #[arg(long)]
    game: Option<String>,
    /// Only this registered player's
    #[arg(long, value_name = "NAME")]
    player: Option<Name>,
    /// Only those in which --player met this opponent
    #[arg(long, value_name = "NAME")]
    opponent: Option<Name>,
    /// Only this result for --player, and against --opponent if given: win, draw, loss or aborted
    #[arg(long)]
    result: Option<String>,
    /// Only with this fault, by --player if given: any, timeout, disconnect, resign, bad-reply or
    /// illegal-move
    #[arg(long)]
    fault: Option<String>,
    /// Only rated ones, or only unrated ones
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "true|false")]
    rated: Option<bool>,
    /// Only this tournament's
    #[arg(long, value_name = "NAME")]
    tournament: Option<Name>,
    /// Only those that ended in this season
    #[arg(long, value_name = "N")]
    season: Option<u64>,
    /// Only those that began on this day or later, such as 2027-03-01 or 2027-03-01T18:00Z
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only those that began on this day or earlier
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
}

/// Which matches to list, the newest first.
#[derive(Default)]
pub struct Filter {
    pub game: Option<String>,
    /// Only registered players are found.
    pub player: Option<Name>,
    pub opponent: Option<Name>,
    pub tournament: Option<Name>,
    pub before: Option<u64>,
    pub ending: Ending,
}

/// The conditions that only the record of an ended match can meet.
#[derive(Default, PartialEq)]
pub struct Ending {
    result: Option<Verdict>,
    /// Any one of these. If it is empty, the match needs no fault.
    pub(super) faults: Vec<Fault>,
    rated: Option<bool>,
    started_ms: Option<RangeInclusive<i64>>,
    ended_ms: Option<RangeInclusive<i64>>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadFilter(pub String);

impl FilterOptions {
    pub fn resolve(self, reader: &Reader) -> anyhow::Result<Filter> {
        if self.player.is_none() && (self.opponent.is_some() || self.result.is_some()) {
            return Err(BadFilter(
                "an opponent or a result is some player's; name the player too".into(),
            )
            .into());
        }
        let since = self
            .since
            .map(|text| instant_ms(&text, Time::MIN))
            .transpose()?;
        let until = self
            .until
            .map(|text| instant_ms(&text, Time::MAX))
            .transpose()?;
        let ending = Ending {
            result: self.result.as_deref().map(result_named).transpose()?,
            faults: self
                .fault
                .as_deref()
                .map(faults_named)
                .transpose()?
                .unwrap_or_default(),
            rated: self.rated,
            started_ms: since
                .or(until)
                .map(|_| since.unwrap_or(i64::MIN)..=until.unwrap_or(i64::MAX)),
            ended_ms: self
                .season
                .map(|season| reader.season_span(season))
                .transpose()?,
        };
        Ok(Filter {
            game: self.game.map(|game| reader.game(&game)).transpose()?,
            player: self.player,
            opponent: self.opponent,
            tournament: self.tournament,
            before: None,
            ending,
        })
    }
}

impl Filter {
    /// Whether this match began too early, as then did all with lower numbers.
    pub(super) fn is_past(&self, record: &Record) -> bool {
        self.ending
            .started_ms
            .as_ref()
            .is_some_and(|span| record.started_ms < *span.start())
    }

    /// Checks what the indexes do not.
    pub(super) fn admits(&self, record: &Record) -> bool {
        let Ending {
            faults,
            rated,
            started_ms,
            ended_ms,
            ..
        } = &self.ending;
        let ended = record
            .started_ms
            .saturating_add_unsigned(record.duration_ms);
        let mut seats = record.players.iter().zip(&record.outcome.placings);
        let has_fault = seats.any(|(name, placing)| {
            self.player.as_ref().is_none_or(|player| player == name)
                && placing.fault.is_some_and(|fault| faults.contains(&fault))
        });
        (faults.is_empty() || has_fault)
            && rated.is_none_or(|rated| rated == record.rated)
            && started_ms
                .as_ref()
                .is_none_or(|span| span.contains(&record.started_ms))
            && ended_ms.as_ref().is_none_or(|span| span.contains(&ended))
            && self.admits_meeting(record)
    }

    /// Allies are not opponents, and a result against one opponent is the one that a player's page
    /// counts.
    fn admits_meeting(&self, record: &Record) -> bool {
        let placing_of = |name: &Name| {
            let seat = record.players.iter().position(|player| player == name)?;
            record.outcome.placings.get(seat)
        };
        let Some(own) = self.player.as_ref().and_then(placing_of) else {
            return true;
        };
        let mut result = own.result;
        if let Some(opponent) = &self.opponent {
            let Some(other) = placing_of(opponent) else {
                return false;
            };
            if self.player == self.opponent || own.is_ally_of(other) {
                return false;
            }
            if result != Verdict::Aborted {
                result = own.verdict_against(other);
            }
        }
        self.ending.result.is_none_or(|wanted| wanted == result)
    }
}

fn result_named(word: &str) -> Result<Verdict, BadFilter> {
    let results = [Verdict::Win, Verdict::Draw, Verdict::Loss, Verdict::Aborted];
    let found = results
        .into_iter()
        .find(|result| result.word().eq_ignore_ascii_case(word.trim()));
    found.ok_or_else(|| {
        BadFilter(format!(
            "{} is no result; use win, draw, loss or aborted",
            quote(word)
        ))
    })
}

fn faults_named(word: &str) -> Result<Vec<Fault>, BadFilter> {
    if word.trim().eq_ignore_ascii_case("any") {
        return Ok(Fault::ALL.into());
    }
    match Fault::ALL
        .into_iter()
        .find(|fault| fault.word().eq_ignore_ascii_case(word.trim()))
    {
        Some(fault) => Ok(vec![fault]),
        None => {
            let words = Fault::ALL.map(Fault::word).join(", ");
            Err(BadFilter(format!(
                "{} is no fault; use any, {words}",
                quote(word)
            )))
        }
    }
}

/// A bare date stands for that `time` of the day, in this machine's zone.
fn instant_ms(text: &str, time: Time) -> Result<i64, BadFilter> {
    let text = text.trim();
    if let Ok(instant) = text.parse::<Timestamp>() {
        return Ok(instant.as_millisecond());
    }
    let day = Date::strptime("%Y-%m-%d", text)
        .and_then(|day| day.to_datetime(time).to_zoned_datetime(TimeZone::system()));
    let advice = "write a day as 2027-03-01, or a moment with its zone as 2027-03-01T18:00Z";
    let day = day.map_err(|_| BadFilter(format!("{} is no date; {advice}", quote(text))))?;
    Ok(day.timestamp().as_millisecond())
}
