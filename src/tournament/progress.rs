//! How far a tournament has come, as organisers and the site are told.

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::entrant::Entrant;
use super::event::{SetAside, Stall};
use super::plan::{Format, Plan};
use super::state::{Phase, Tournament};

/// A tournament's plan and progress, without its entrants and fixtures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Headline {
    #[serde(flatten)]
    pub plan: Plan,
    pub rules_version: u32,
    pub state: Phase,
    /// When it will start by itself, in Unix time. A later deadline puts this after the plan's
    /// `start_at_ms`.
    pub expected_start_ms: Option<i64>,
    pub entrants: usize,
    pub total_rounds: u32,
    /// How many of the fixtures that are scheduled so far are decided.
    pub decided: usize,
    /// How many of them are still to be played.
    pub open: usize,
    /// How many more are set aside for the organiser to decide.
    pub set_aside: usize,
    /// Whether its matches show nothing but their results, because an extension is still open.
    pub sealed: bool,
    /// Whether each entrant sees only its own results: it is a gauntlet that is not published.
    pub private: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stalled: Option<Stall>,
    /// The round that waits for the organiser to release it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_round: Option<u32>,
    /// Why it did not start at its set time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missed_start: Option<String>,
    /// The players whose builds it waits for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub awaited_builds: Vec<Name>,
    /// Why the server cannot play it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unplayable: Option<String>,
}

/// Whether an entrant is there to play.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Attendance {
    Playing,
    Waiting,
    Absent,
    Withdrawn,
    /// The tournament is over, so it is not waited for.
    Done,
    /// A version of its hosted bot plays for it.
    Hosted,
    /// It is in a hosted tournament, and may still hand in.
    Entered,
    /// It is in a hosted tournament that started with no version of its bot.
    WithoutVersion,
}

impl Attendance {
    /// The words that the API and the command line show.
    pub fn label(self) -> &'static str {
        match self {
            Self::Playing => "playing",
            Self::Waiting => "waiting",
            Self::Absent => "absent",
            Self::Withdrawn => "withdrawn",
            Self::Done => "done",
            Self::Hosted => "hosted",
            Self::Entered => "entered",
            Self::WithoutVersion => "without a ready version",
        }
    }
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

impl Tournament {
    pub fn headline(&self) -> Headline {
        let entrants = self.contestant_count();
        let planned_for = if self.seeding.is_empty() {
            entrants
        } else {
            self.starter_count
        };
        let rules_version = match &self.frozen {
            Some(frozen) => frozen.rules_version,
            None => self.rules_version,
        };
        Headline {
            plan: self.plan.public(),
            rules_version,
            state: self.phase,
            expected_start_ms: self.plan.earliest_start_ms().filter(|_| self.is_open()),
            entrants,
            total_rounds: self.plan.rounds_for(planned_for).max(self.last_round),
            decided: self.decided,
            open: self.open_by_round.values().sum(),
            set_aside: self.set_aside.len(),
            sealed: self.is_sealed(),
            private: self.plan.format == Format::Gauntlet && !self.is_published,
            held_round: self.held_round().filter(|_| self.phase == Phase::Running),
            stalled: self.stall.clone(),
            missed_start: self.missed_start.clone(),
            awaited_builds: self.awaited_builds.clone(),
            unplayable: self.unplayable.clone().filter(|_| !self.is_over()),
        }
    }

    /// Whether the entrant's points can still change, without an order of the organiser's.
    pub fn is_undecided_for(&self, name: &Name) -> bool {
        let Some(&entrant) = self.by_name.get(name).filter(|_| !self.is_over()) else {
            return false;
        };
        let is_in = |set_aside: &SetAside| set_aside.players.contains(name);
        self.plan.format != Format::Gauntlet
            || !self.entrants[entrant].open.is_empty()
            || self.set_aside.values().any(is_in)
    }

    /// In alphabetical order.
    pub fn attendance(&self) -> Vec<(Name, Attendance)> {
        let row = |entrant: &Entrant| (entrant.name.clone(), self.attendance_of(entrant));
        let mut rows: Vec<_> = self.entrants.iter().map(row).collect();
        rows.sort_by_key(|(name, _)| name.clone());
        rows
    }

    pub(super) fn attendance_of(&self, entrant: &Entrant) -> Attendance {
        let needs_version = self.plan.hosted && entrant.house.is_none();
        match entrant.playing {
            Some(_) => Attendance::Playing,
            None if entrant.withdrawn => Attendance::Withdrawn,
            None if self.versions.contains_key(&entrant.name) => Attendance::Hosted,
            None if needs_version && (self.is_open() || self.has_extension(&entrant.name)) => {
                Attendance::Entered
            }
            None if needs_version => Attendance::WithoutVersion,
            None if self.is_over() => Attendance::Done,
            None if entrant.is_free() => Attendance::Waiting,
            None => Attendance::Absent,
        }
    }
}
