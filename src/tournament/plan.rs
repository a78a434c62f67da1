//! What an organiser decides about a tournament before it starts.

use std::collections::HashMap;

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::variation::Variation;
use crate::games::{Level, Settings};

/// Databases hold this as JSON, so fields may be added but never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub name: Name,
    pub game: String,
    pub format: Format,
    /// How many games each pairing plays.
    pub games: u32,
    /// How many rounds a Swiss has, or how many matches each entrant has at the tables.
    pub rounds: Option<u32>,
    pub settings: Settings,
    /// A setting whose values everyone plays equally often.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vary: Option<Box<Variation>>,
    /// How long an entrant may be away before it forfeits.
    pub wait_ms: u64,
    /// The opponents in a gauntlet: players, or house bots by their names in a match.
    #[serde(default)]
    pub baselines: Vec<Name>,
    /// Whether each round waits until the organiser releases it.
    #[serde(default)]
    pub round_at_a_time: bool,
    /// When it starts by itself, in Unix time.
    #[serde(default)]
    pub start_at_ms: Option<i64>,
    /// Whether hosted bots play, instead of connected players.
    #[serde(default)]
    pub hosted: bool,
    /// The Unix time by which a version must have been handed in. Without it, that is the start.
    #[serde(default)]
    pub deadline_ms: Option<i64>,
    /// Together with the server's secret, it decides the seeding, the draw, and hosted bots' deals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// In a clone, the version that each entrant of the original had, if any. These take precedence
    /// over the deadline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept_versions: Vec<(Name, Option<u32>)>,
    /// In a clone, the key of the original's deals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_deals: Option<u64>,
    /// In a clone that has the original's versions, how the original was drawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_draw: Option<Draw>,
}

/// All that decides who meets whom, apart from the results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draw {
    pub seed: u64,
    /// The top seed first.
    pub seeding: Vec<Name>,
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
    /// Rounds of tables at which near scores meet
    SwissTables,
    /// Everyone meets each --baseline
    Gauntlet,
}

/// The level of the house bot that a baseline's name stands for, if it is not a player's.
pub fn house_level(baseline: &Name) -> Option<Level> {
    [Level::Strong, Level::Random]
        .into_iter()
        .find(|level| level.player_name(1) == *baseline)
}

impl Format {
    pub(super) fn has_rounds_option(self) -> bool {
        self.is_swiss() || self == Self::Tables
    }

    /// Whether each round is paired by the results of the earlier ones.
    pub fn is_swiss(self) -> bool {
        matches!(self, Self::Swiss | Self::SwissTables)
    }

    pub fn has_tables(self) -> bool {
        matches!(self, Self::Tables | Self::SwissTables)
    }
}

impl Plan {
    /// For each player of a clone's original, the version that played there, if any did.
    pub fn kept_versions_by_name(&self) -> HashMap<Name, Option<u32>> {
        self.kept_versions.iter().cloned().collect()
    }

    /// A plan with every option at its default.
    pub fn new(name: Name, game: &str, format: Format) -> Self {
        Self {
            name,
            game: game.into(),
            format,
            games: 1,
            rounds: None,
            settings: Settings::default(),
            vary: None,
            wait_ms: 60_000,
            baselines: Vec::new(),
            round_at_a_time: false,
            start_at_ms: None,
            hosted: false,
            deadline_ms: None,
            seed: None,
            kept_versions: Vec::new(),
            kept_deals: None,
            kept_draw: None,
        }
    }

    /// The plan as anyone may see it.
    pub(super) fn public(&self) -> Self {
        Self {
            name: self.name.clone(),
            game: self.game.clone(),
            settings: self.settings.clone(),
            vary: self.vary.clone(),
            baselines: self.baselines.clone(),
            seed: None,
            kept_versions: Vec::new(),
            kept_deals: None,
            kept_draw: None,
            ..*self
        }
    }

    /// When the tournament starts by itself: at its set time, or at its deadline if that is later.
    pub fn earliest_start_ms(&self) -> Option<i64> {
        let start_ms = self.start_at_ms?;
        Some(start_ms.max(self.deadline_ms.unwrap_or(start_ms)))
    }

    /// The last moment at which entrants can hand in, or connect in time for the start.
    pub(super) fn closing_ms(&self) -> Option<i64> {
        self.deadline_ms.or(self.start_at_ms)
    }

    /// How many values its varied setting has, or 1.
    pub(super) fn variants(&self) -> u32 {
        self.vary
            .as_ref()
            .map_or(1, |vary| vary.values.len() as u32)
    }

    /// The settings of the matches that have this value of the varied setting.
    pub(super) fn settings_of(&self, variant: u32) -> Settings {
        let mut settings = self.settings.clone();
        if let Some(Variation { key, values }) = self.vary.as_deref() {
            settings.set(key, &values[variant as usize]);
        }
        settings
    }

    /// At tables the values take turns by round. A pairing plays all its games on each in turn.
    pub(super) fn variant_of(&self, round: u32, games_before: u32) -> u32 {
        let turn = if self.format.has_tables() {
            round - 1
        } else {
            games_before / self.games
        };
        turn % self.variants()
    }

    pub fn games_per_pairing(&self) -> u32 {
        if self.format.has_tables() {
            self.games
        } else {
            self.games * self.variants()
        }
    }

    pub(super) fn rounds_for(&self, entrants: usize) -> u32 {
        let rounds_to_meet_all = entrants.next_multiple_of(2).saturating_sub(1) as u32;
        let knockout_rounds = entrants.next_power_of_two().ilog2();
        match self.format {
            Format::RoundRobin => rounds_to_meet_all,
            Format::Knockout => knockout_rounds,
            Format::Swiss => self
                .rounds
                .unwrap_or(knockout_rounds)
                .min(rounds_to_meet_all),
            Format::Tables => {
                let default_rounds = if self.games > 1 { 1 } else { 10 };
                let default_rounds = u32::next_multiple_of(default_rounds, self.variants());
                self.rounds.unwrap_or(default_rounds) * self.games
            }
            Format::SwissTables => {
                let default_rounds = (2 * knockout_rounds).next_multiple_of(self.variants());
                self.rounds.unwrap_or(default_rounds)
            }
            Format::Gauntlet => self.baselines.len() as u32,
        }
    }
}
