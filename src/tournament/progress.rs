//! How far a tournament has come, as organisers and the site are told.

use std::fmt;
use std::time::Duration;

use clap::ValueEnum;
use matchline_protocol::Name;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Fixture, Plan, Stage, State, Tournament};

/// The plan and the progress.
#[derive(Serialize)]
pub struct Headline {
    #[serde(flatten)]
    plan: Plan,
    state: Stage,
    entrants: usize,
    total_rounds: u32,
    /// Of the fixtures that are scheduled so far.
    decided: usize,
    open: usize,
}

impl fmt::Display for Headline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { plan: Plan { name, game, format, wait_ms, .. }, entrants, decided, open, .. } = self;
        write!(
            f,
            "{name} ({game}, {}, {entrants} entrants) ",
            format.to_possible_value().unwrap_or("".into()).get_name()
        )?;
        let wait = humantime::format_duration(Duration::from_millis(*wait_ms));
        match self.state {
            Stage::Open => write!(f, "is open for entries."),
            Stage::Running => {
                write!(f, "is running: {decided} decided, {open} scheduled. The absent forfeit after {wait}.")
            }
            Stage::Paused => write!(
                f,
                "is paused: {decided} decided, {open} scheduled. When the entrants are connected, run: matchline tournament start {name}"
            ),
            Stage::Finished => write!(f, "is finished."),
        }
    }
}

impl Tournament {
    pub fn headline(&self) -> Headline {
        Headline {
            plan: self.plan.clone(),
            state: self.stage,
            entrants: self.entrants.len(),
            total_rounds: self.plan.rounds_for(if self.stage == Stage::Open {
                self.entrants.len()
            } else {
                self.seeding.len()
            }),
            decided: self.fixtures.iter().filter(|fixture| matches!(fixture.state, State::Decided(..))).count(),
            open: self.open,
        }
    }

    /// Everything, with one page of the fixtures.
    pub fn to_json(&self, from: usize, limit: usize) -> Value {
        let describe = |fixture: &Fixture| {
            let state = match fixture.state {
                State::Pending => "pending",
                State::Playing => "playing",
                State::Decided(..) => "decided",
                State::Cancelled => return None,
            };
            Some(json!({
                "round": fixture.slot.round,
                "table": fixture.slot.table,
                "players": fixture.slot.players.iter().map(|&entrant| &self.entrants[entrant].name).collect::<Vec<_>>(),
                "state": state,
                "match": fixture.played_as(),
                "scores": fixture.marks().map(|(_, mark)| mark.score()).collect::<Value>(),
            }))
        };
        let mut all = json!(self.headline());
        all["ranking"] = self.plan.format.ranking().into();
        all["standings"] = json!(self.standings());
        all["presence"] = self.presence().into_iter().map(|(name, place)| (name.to_string(), place)).collect();
        all["fixtures"] = self.fixtures.iter().skip(from).take(limit).filter_map(describe).collect();
        all["next"] = from.checked_add(limit).filter(|&next| next < self.fixtures.len()).into();
        all
    }

    /// Each entrant's name, and where it is.
    pub fn presence(&self) -> Vec<(Name, &'static str)> {
        let place = |entrant: &super::Entrant| match entrant.playing {
            Some(_) => "playing",
            None if entrant.withdrawn => "withdrawn",
            None if entrant.is_present() => "waiting",
            None => "absent",
        };
        self.entrants.iter().map(|entrant| (entrant.name.clone(), place(entrant))).collect()
    }
}
