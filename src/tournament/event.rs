//! What is stored of a tournament. Databases hold these as JSON, so they may be added to but never changed.

use anyhow::ensure;
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use crate::games::{self, Outcome, Placing, Rules, Settings, Verdict};

const MOST_FIXTURES: usize = 200_000;
const MOST_GAMES: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub name: Name,
    pub game: String,
    pub format: Format,
    /// For each pairing.
    pub games: u32,
    /// Of a Swiss, or how many matches each entrant has at the tables.
    pub rounds: Option<u32>,
    pub settings: Settings,
    /// How long an entrant may be away before it forfeits.
    pub wait_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Everyone meets everyone
    RoundRobin,
    /// Rounds in which near scores meet, never twice
    Swiss,
    /// A seeded bracket
    Knockout,
    /// Evenly mixed tables, for games of many seats
    Tables,
}

/// Entrants are numbered in order of entry, and fixtures in order of scheduling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    Created(Plan),
    Entered { name: Name },
    Started { seeding: Vec<usize>, seed: u64 },
    Paused,
    Resumed,
    Finished,
    Withdrawn { entrant: usize },
    Reinstated { entrant: usize },
    Scheduled { slots: Vec<Slot> },
    Played { fixture: usize, id: u64, marks: Vec<(Name, Mark)> },
    Forfeited { fixture: usize, absent: Vec<Name> },
    Voided { fixture: usize, cancelled: Vec<usize>, matches: Vec<u64> },
}

/// One match to be played, with the players in seat order. In a duel, one player alone has a bye.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub round: u32,
    pub table: u32,
    pub players: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// `score` is from 0 to 1.
    Played {
        result: Verdict,
        score: f64,
        side: Option<String>,
    },
    /// A bye, or an absent opponent.
    Walkover,
    Forfeit,
}

impl Plan {
    pub(super) fn rules(&self) -> anyhow::Result<Rules> {
        Ok(Rules::new(games::find(&self.game)?, self.settings.clone())?)
    }

    pub(super) fn check(&self) -> anyhow::Result<()> {
        let rules = self.rules()?;
        ensure!(
            rules.secret.is_empty(),
            "a tournament draws seeds and roles afresh for each match; leave out `seed` and `roles`"
        );
        ensure!(
            self.format == Format::Tables || rules.seats == 2,
            "this format pairs two players, and the game has {} seats; use --format tables",
            rules.seats
        );
        ensure!(
            self.rounds.is_none() || matches!(self.format, Format::Swiss | Format::Tables),
            "--rounds is for swiss and tables; use --games"
        );
        let counts = [self.games, self.rounds.unwrap_or(1)];
        ensure!(
            counts.iter().all(|count| (1..=MOST_GAMES).contains(count)),
            "--games and --rounds go from 1 to {MOST_GAMES}"
        );
        Ok(())
    }

    pub(super) fn check_field(&self, entrants: usize) -> anyhow::Result<()> {
        ensure!(
            entrants >= 2,
            "it needs two entrants, and has {entrants}; they run the adapter with --tournament {}",
            self.name
        );
        let rounds = self.rounds_for(entrants) as usize;
        ensure!(
            entrants / 2 * rounds * self.games as usize <= MOST_FIXTURES,
            "it would have more than {MOST_FIXTURES} matches; create one with fewer games, or a Swiss"
        );
        Ok(())
    }

    pub(super) fn rounds_for(&self, entrants: usize) -> u32 {
        let (everyone, halvings) =
            (entrants.next_multiple_of(2).saturating_sub(1) as u32, entrants.next_power_of_two().ilog2());
        match self.format {
            Format::RoundRobin => everyone,
            Format::Knockout => halvings,
            Format::Swiss => self.rounds.unwrap_or(halvings).min(everyone),
            Format::Tables => self.rounds.unwrap_or(if self.games > 1 { 1 } else { 10 }) * self.games,
        }
    }
}

impl Event {
    /// The result of a match, unless it was aborted.
    pub fn played(fixture: usize, id: u64, players: &[Name], outcome: &Outcome) -> Option<Self> {
        let mark = |own: &Placing| {
            // Without sides, a player scores the share of the others that it beat, with half for a tie.
            let beaten = outcome.placings.iter().map(|other| (other.rank.cmp(&own.rank) as i8 + 1) as f64 / 2.0);
            let share = (beaten.sum::<f64>() - 0.5) / (players.len() - 1) as f64;
            Mark::Played {
                result: own.result,
                score: if own.side.is_some() { own.result.score() } else { share },
                side: own.side.clone(),
            }
        };
        let marks = players.iter().cloned().zip(outcome.placings.iter().map(mark)).collect();
        (!outcome.is_aborted()).then_some(Self::Played { fixture, id, marks })
    }
}

impl Mark {
    pub fn score(&self) -> f64 {
        match self {
            Self::Played { score, .. } => *score,
            Self::Walkover => 1.0,
            Self::Forfeit => 0.0,
        }
    }
}
