//! Which matches someone asks for, on the command line or in the API.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use matchline_protocol::{Name, quote};
use serde::Deserialize;

use super::reader::Reader;
use crate::access::{MatchAccess, Viewer};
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
    pub on_record: RecordConditions,
}

/// The conditions that only the record of an ended match can meet.
#[derive(Default, PartialEq)]
pub struct RecordConditions {
    result: Option<Verdict>,
    /// The match must have one of these faults, unless the list is empty.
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
            let why = "an opponent or a result is some player's; name the player too";
            return Err(BadFilter(why.into()).into());
        }
        if let Some(name) = &self.tournament {
            let sql = "SELECT 1 FROM tournament_events WHERE tournament = ? LIMIT 1";
            let why = || BadFilter(format!("there is no tournament {name}; check its name"));
            reader
                .row(sql, [name.as_str()], |_| Ok(()))?
                .ok_or_else(why)?;
        }
        let since = self.since.map(|text| instant_ms(&text, Time::MIN));
        let until = self.until.map(|text| instant_ms(&text, Time::MAX));
        let started_ms = match (since.transpose()?, until.transpose()?) {
            (None, None) => None,
            (since, until) => Some(since.unwrap_or(i64::MIN)..=until.unwrap_or(i64::MAX)),
        };
        let on_record = RecordConditions {
            result: self.result.as_deref().map(result_named).transpose()?,
            faults: match &self.fault {
                Some(word) => faults_named(word)?,
                None => Vec::new(),
            },
            rated: self.rated,
            started_ms,
            ended_ms: match self.season {
                Some(season) => Some(reader.season_span(season)?),
                None => None,
            },
        };
        Ok(Filter {
            game: self.game.map(|game| reader.game(&game)).transpose()?,
            player: self.player,
            opponent: self.opponent,
            tournament: self.tournament,
            before: None,
            on_record,
        })
    }
}

impl Filter {
    /// Stored matches are found only for registered players, so any other name would seem to have
    /// none.
    pub fn check_player(&self, reader: &Reader) -> anyhow::Result<()> {
        let Some(name) = &self.player else {
            return Ok(());
        };
        let sql = "SELECT 1 FROM accounts WHERE name = ?1 AND token_hash IS NOT NULL
                   UNION ALL SELECT 1 FROM seats WHERE player = ?1 LIMIT 1";
        let why = format!(
            "no player has registered the name {name}; check its spelling. The matches of guests \
             and house bots are found only as those of their opponents"
        );
        let found = reader.row(sql, [name.as_str()], |_| Ok(()))?;
        Ok(found.ok_or(BadFilter(why))?)
    }

    /// Whether it has a condition that a match which is still being played cannot meet.
    pub fn needs_record(&self) -> bool {
        self.on_record != RecordConditions::default()
    }

    /// Whether the match began too early. If so, all matches with lower numbers did too.
    pub(super) fn is_too_early(&self, record: &Record) -> bool {
        let span = self.on_record.started_ms.as_ref();
        span.is_some_and(|span| record.started_ms < *span.start())
    }

    /// Checks the conditions that the database's indexes cannot. A match is judged only by what
    /// the viewer may know of it.
    pub(super) fn admits(&self, record: &Record, viewer: &Viewer) -> bool {
        match record.access_for(viewer) {
            MatchAccess::Hidden => false,
            MatchAccess::ResultOnly => self.admits_as_shown(&record.sealed()),
            MatchAccess::Whole => self.admits_as_shown(record),
        }
    }

    fn admits_as_shown(&self, record: &Record) -> bool {
        let RecordConditions {
            faults,
            rated,
            started_ms,
            ended_ms,
            ..
        } = &self.on_record;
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
        self.on_record.result.is_none_or(|wanted| wanted == result)
    }
}

fn result_named(word: &str) -> Result<Verdict, BadFilter> {
    let results = [Verdict::Win, Verdict::Draw, Verdict::Loss, Verdict::Aborted];
    let is_named = |result: &Verdict| result.word().eq_ignore_ascii_case(word.trim());
    results.into_iter().find(is_named).ok_or_else(|| {
        let word = quote(word);
        BadFilter(format!(
            "{word} is no result; use win, draw, loss or aborted"
        ))
    })
}

fn faults_named(word: &str) -> Result<Vec<Fault>, BadFilter> {
    if word.trim().eq_ignore_ascii_case("any") {
        return Ok(Fault::ALL.into());
    }
    let is_named = |fault: &Fault| fault.word().eq_ignore_ascii_case(word.trim());
    if let Some(fault) = Fault::ALL.into_iter().find(is_named) {
        return Ok(vec![fault]);
    }
    let word = quote(word);
    let known = Fault::ALL.map(Fault::word).join(", ");
    Err(BadFilter(format!("{word} is no fault; use any, {known}")))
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
