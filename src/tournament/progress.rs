//! How far a tournament has come, as organisers and the site are told.

use std::fmt;
use std::time::Duration;

use clap::ValueEnum;
use matchline_protocol::Name;
use serde::Serialize;

use super::entrant::Entrant;
use super::event::{RulesVersion, Stall};
use super::plan::{Format, Plan};
use super::state::{Phase, Tournament};

/// The plan and the progress.
#[derive(Serialize)]
pub struct Headline {
    #[serde(flatten)]
    pub plan: Plan,
    rules_version: RulesVersion,
    state: Phase,
    /// When it will start by itself, in Unix time. A later deadline puts this after the plan's
    /// `start_at_ms`.
    expected_start_ms: Option<i64>,
    pub entrants: usize,
    total_rounds: u32,
    /// How many of the fixtures that are scheduled so far are decided.
    pub decided: usize,
    /// How many of them are not.
    open: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    stalled: Option<Stall>,
    /// The round that waits for the organiser's word.
    #[serde(skip_serializing_if = "Option::is_none")]
    held_round: Option<u32>,
    /// Why it did not start at its set time.
    #[serde(skip_serializing_if = "Option::is_none")]
    missed_start: Option<String>,
    /// Why the server cannot play it.
    #[serde(skip_serializing_if = "Option::is_none")]
    unplayable: Option<String>,
}

impl Headline {
    pub fn state_word(&self) -> &'static str {
        match self.state {
            Phase::Open => "open",
            Phase::Running => "running",
            Phase::Paused => "paused",
            Phase::Finished => "finished",
            Phase::Cancelled => "cancelled",
        }
    }
}

impl fmt::Display for Headline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            plan:
                Plan {
                    name,
                    game,
                    format,
                    wait_ms,
                    ..
                },
            entrants,
            decided,
            open,
            ..
        } = self;
        let format = format.to_possible_value().unwrap_or("".into());
        let noun = if *entrants == 1 {
            "entrant"
        } else {
            "entrants"
        };
        write!(
            f,
            "{name} ({game}, {}, {entrants} {noun}) ",
            format.get_name()
        )?;
        let progress = format!("{decided} decided, {open} scheduled");
        let start = format!("matchline tournament start {name}");
        if let Some(why) = &self.unplayable {
            return write!(
                f,
                "cannot go on ({progress}): {why}. Restart the server with its game, or cancel it."
            );
        }
        match self.state {
            Phase::Open => {
                write!(f, "is open for entries.")?;
                if let Some(start) = self
                    .expected_start_ms
                    .and_then(|ms| jiff::Timestamp::from_millisecond(ms).ok())
                {
                    let start = start.to_zoned_datetime(jiff::tz::TimeZone::system());
                    write!(f, " It starts at {}.", start.strftime("%F %T %Z"))?;
                }
                if let Some(why) = &self.missed_start {
                    write!(f, " It did not start at its set time: {why}.")?;
                }
                Ok(())
            }
            Phase::Running if let Some(round) = self.held_round => {
                write!(
                    f,
                    "is waiting: {progress}. To play round {round}, run: matchline tournament \
                     next {name}"
                )
            }
            Phase::Running if self.plan.hosted => write!(f, "is running: {progress}."),
            Phase::Running => {
                let wait = humantime::format_duration(Duration::from_millis(*wait_ms));
                write!(
                    f,
                    "is running: {progress}. The absent forfeit after {wait}."
                )
            }
            Phase::Paused
                if let Some(Stall {
                    fixture,
                    players,
                    tries,
                    why,
                }) = &self.stalled =>
            {
                let players = players
                    .iter()
                    .map(Name::as_str)
                    .collect::<Vec<_>>()
                    .join(", ");
                write!(
                    f,
                    "is paused: {progress}. Fixture {fixture} ({players}) was aborted {tries} \
                     times ({why}). "
                )?;
                write!(f, "To try again, run: {start}")
            }
            Phase::Paused if self.plan.hosted => {
                write!(f, "is paused: {progress}. To go on, run: {start}")
            }
            Phase::Paused => write!(
                f,
                "is paused: {progress}. When the entrants are connected, run: {start}"
            ),
            Phase::Finished => write!(f, "is finished."),
            Phase::Cancelled => write!(f, "was cancelled, with {decided} decided."),
        }
    }
}

impl Tournament {
    pub fn headline(&self) -> Headline {
        let entrants = self.contestant_count();
        let planned_for = if self.seeding.is_empty() {
            entrants
        } else {
            self.starters
        };
        Headline {
            plan: self.plan.public(),
            rules_version: self.version,
            state: self.phase,
            expected_start_ms: self.plan.earliest_start_ms().filter(|_| self.is_open()),
            entrants,
            total_rounds: self.plan.rounds_for(planned_for).max(self.last_round),
            decided: self.decided,
            open: self.open_by_round.values().sum(),
            held_round: self.held_round().filter(|_| self.phase == Phase::Running),
            stalled: self.stall.clone(),
            missed_start: self.missed_start.clone(),
            unplayable: self.unplayable.clone().filter(|_| !self.is_over()),
        }
    }

    /// How much there is to play, in words.
    pub fn length(&self) -> String {
        let games = self.plan.games;
        let rounds = self.headline().total_rounds;
        match self.plan.format {
            Format::Tables => format!("Matches for each entrant: {rounds}"),
            Format::Swiss if self.phase != Phase::Open => {
                format!("Matches for each pairing: {games}\nRounds: {rounds}")
            }
            _ => format!("Matches for each pairing: {games}"),
        }
    }

    /// Each entrant's name, and where it is.
    pub fn presence(&self) -> Vec<(Name, &'static str)> {
        let place = |entrant: &Entrant| match entrant.playing {
            Some(_) => "playing",
            None if entrant.withdrawn => "withdrawn",
            None if self.versions.contains_key(&entrant.name) => "hosted",
            None if self.plan.hosted && entrant.house.is_none() => {
                if self.is_open() {
                    "entered"
                } else {
                    "without a ready version"
                }
            }
            None if entrant.is_free() => "waiting",
            None => "absent",
        };
        self.entrants
            .iter()
            .map(|entrant| (entrant.name.clone(), place(entrant)))
            .collect()
    }
}
