//! What an organiser decides about a tournament before it starts.

use std::sync::Arc;

use anyhow::{bail, ensure};
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use crate::catalogue::Catalogue;
use crate::games::{Level, Rules, Settings};

const MOST_ENTRANTS: usize = 2048;
const MOST_FIXTURES: usize = 200_000;
const MOST_GAMES: u32 = 1000;
const MOST_BASELINES: usize = 32;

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
    /// How long an entrant may be away before it forfeits.
    pub wait_ms: u64,
    /// The opponents in a gauntlet: players, or house bots by their names in a match.
    #[serde(default)]
    pub baselines: Vec<Name>,
    /// Whether each round waits for the organiser's word.
    #[serde(default)]
    pub round_at_a_time: bool,
    /// When it starts by itself, in Unix time.
    #[serde(default)]
    pub start_at_ms: Option<i64>,
    /// Whether the bots that were handed in play, and no connections.
    #[serde(default)]
    pub hosted: bool,
    /// The Unix time by which a version must have been handed in. Without it, that is the start.
    #[serde(default)]
    pub deadline_ms: Option<i64>,
    /// Decides the seeding, the draw and the seed of each match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// In a clone, the version that each entrant of the original had, if any. It comes before the
    /// deadline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept_versions: Vec<(Name, Option<u32>)>,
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
    /// Everyone meets each --baseline
    Gauntlet,
}

/// What is absent stays as it is.
#[derive(Default, Serialize, Deserialize)]
pub struct PlanChanges {
    pub format: Option<Format>,
    pub games: Option<u32>,
    pub rounds: Option<u32>,
    pub set: Settings,
    pub unset: Vec<String>,
    pub wait_ms: Option<u64>,
    pub baselines: Option<Vec<Name>>,
    pub round_at_a_time: Option<bool>,
    pub start: Option<StartTime>,
    pub hosted: Option<bool>,
    pub deadline: Option<StartTime>,
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum StartTime {
    OnOrder,
    UnixMs(i64),
}

/// The level of the house bot that a baseline's name stands for, if it is not a player's.
pub fn house_level(baseline: &Name) -> Option<Level> {
    [Level::Strong, Level::Random]
        .into_iter()
        .find(|level| level.player_name(1) == *baseline)
}

impl StartTime {
    fn unix_ms(self) -> Option<i64> {
        match self {
            Self::OnOrder => None,
            Self::UnixMs(ms) => Some(ms),
        }
    }
}

impl Format {
    fn has_rounds_option(self) -> bool {
        matches!(self, Self::Swiss | Self::Tables)
    }
}

impl Plan {
    /// With every option at its default.
    pub fn new(name: Name, game: &str, format: Format) -> Self {
        Self {
            name,
            game: game.into(),
            format,
            games: 1,
            rounds: None,
            settings: Settings::default(),
            wait_ms: 60_000,
            baselines: Vec::new(),
            round_at_a_time: false,
            start_at_ms: None,
            hosted: false,
            deadline_ms: None,
            seed: None,
            kept_versions: Vec::new(),
        }
    }

    /// A new format drops the options that only the old one had.
    pub fn changed(mut self, changes: PlanChanges) -> anyhow::Result<Self> {
        self.format = changes.format.unwrap_or(self.format);
        if !self.format.has_rounds_option() {
            self.rounds = None;
        }
        if self.format != Format::Gauntlet {
            self.baselines.clear();
        }
        self.games = changes.games.unwrap_or(self.games);
        self.rounds = changes.rounds.or(self.rounds);
        for key in changes.unset {
            let was_set = self
                .settings
                .remove(&key.trim().to_ascii_lowercase())
                .is_some();
            ensure!(
                was_set,
                "{} is not set; `tournament status` shows the settings",
                matchline_protocol::quote(&key)
            );
        }
        self.settings = self.settings.overlaid(&changes.set);
        self.wait_ms = changes.wait_ms.unwrap_or(self.wait_ms);
        self.baselines = changes.baselines.unwrap_or(self.baselines);
        self.round_at_a_time = changes.round_at_a_time.unwrap_or(self.round_at_a_time);
        if let Some(StartTime::UnixMs(deadline_ms)) = changes.deadline
            && self.starts_at_its_deadline()
        {
            self.start_at_ms = Some(deadline_ms);
        }
        self.start_at_ms = changes.start.map_or(self.start_at_ms, StartTime::unix_ms);
        self.hosted = changes.hosted.unwrap_or(self.hosted);
        if changes.deadline.is_some() || !self.hosted {
            self.kept_versions.clear();
        }
        self.deadline_ms = changes
            .deadline
            .map_or(self.deadline_ms.filter(|_| self.hosted), StartTime::unix_ms);
        self.seed = changes.seed.or(self.seed);
        Ok(self)
    }

    /// What anyone may see. A bot that knew the seed would know the secrets of its matches.
    pub(super) fn public(&self) -> Self {
        Self {
            name: self.name.clone(),
            game: self.game.clone(),
            settings: self.settings.clone(),
            baselines: self.baselines.clone(),
            seed: None,
            kept_versions: Vec::new(),
            ..*self
        }
    }

    fn starts_at_its_deadline(&self) -> bool {
        self.deadline_ms.is_some() && self.start_at_ms == self.deadline_ms
    }

    /// When it starts by itself, given that it waits for its deadline.
    pub(super) fn earliest_start_ms(&self) -> Option<i64> {
        self.start_at_ms
            .map(|start_ms| start_ms.max(self.deadline_ms.unwrap_or(start_ms)))
    }

    /// The rules of its matches, if it is a plan that can be carried out.
    pub(super) fn rules(&self, catalogue: &Catalogue) -> anyhow::Result<Arc<Rules>> {
        let rules = Rules::new(catalogue.find(&self.game)?, self.settings.clone())?;
        self.check(&rules)?;
        Ok(Arc::new(rules))
    }

    fn check(&self, rules: &Rules) -> anyhow::Result<()> {
        if let Some((key, _)) = rules.secret.iter().next() {
            bail!(
                "a tournament's settings are public, and each match draws its own secrets; leave \
                 out `{key}`"
            );
        }
        ensure!(
            matches!(self.format, Format::Tables | Format::Gauntlet) || rules.seats == 2,
            "this format pairs two players, and the game has {} seats; use --format tables",
            rules.seats
        );
        ensure!(
            self.rounds.is_none() || self.format.has_rounds_option(),
            "--rounds is for swiss and tables; use --games"
        );
        let counts = [self.games, self.rounds.unwrap_or(1)];
        ensure!(
            counts.iter().all(|count| (1..=MOST_GAMES).contains(count)),
            "--games and --rounds go from 1 to {MOST_GAMES}"
        );
        ensure!(
            self.hosted || self.deadline_ms.is_none(),
            "--deadline is for --hosted tournaments"
        );
        self.check_baselines(rules)?;
        self.check_size(self.fewest_entrants(), rules.seats)
    }

    fn check_baselines(&self, rules: &Rules) -> anyhow::Result<()> {
        if self.format != Format::Gauntlet {
            ensure!(
                self.baselines.is_empty(),
                "--baseline is for --format gauntlet"
            );
            return Ok(());
        }
        ensure!(
            (1..=MOST_BASELINES).contains(&self.baselines.len()),
            "a gauntlet needs from 1 to {MOST_BASELINES} opponents; give --baseline house, or a \
             player's name, for each"
        );
        for (index, baseline) in self.baselines.iter().enumerate() {
            ensure!(
                !self.baselines[..index].contains(baseline),
                "{baseline} is a baseline twice; name it once"
            );
            if house_level(baseline).is_some() && !rules.game.engine.has_house() {
                bail!(
                    "{} has no house bots; name a player as the baseline",
                    self.game
                );
            }
            if house_level(baseline).is_none() && rules.seats > 2 {
                bail!(
                    "{baseline} can fill only one of the {} seats; use house or house-random",
                    rules.seats
                );
            }
        }
        Ok(())
    }

    pub(super) fn fewest_entrants(&self) -> usize {
        if self.format == Format::Gauntlet {
            1
        } else {
            2
        }
    }

    /// Whether so many entrants would stay within the limits.
    pub(super) fn check_size(&self, entrants: usize, seats: usize) -> anyhow::Result<()> {
        ensure!(
            entrants <= MOST_ENTRANTS,
            "{} has room for {MOST_ENTRANTS} entrants, and no more",
            self.name
        );
        let rounds = self.rounds_for(entrants) as usize;
        let games = self.games as usize;
        let matches = match self.format {
            Format::RoundRobin | Format::Swiss => entrants / 2 * rounds * games,
            Format::Knockout => entrants.saturating_sub(1) * games,
            Format::Tables => (entrants * rounds).div_ceil(seats.min(entrants).max(1)),
            Format::Gauntlet => entrants * rounds * games,
        };
        ensure!(
            matches <= MOST_FIXTURES,
            "with {entrants} entrants, {} would have {matches} matches, and the limit is \
             {MOST_FIXTURES}; it needs fewer --games or --rounds, or --format swiss",
            self.name
        );
        Ok(())
    }

    /// In a game without house bots, a table that is short must still be one that the game can
    /// seat.
    pub(super) fn check_short_table(&self, entrants: usize, rules: &Rules) -> anyhow::Result<()> {
        if self.format != Format::Tables || rules.game.engine.has_house() {
            return Ok(());
        }
        let fewest = *rules.game.seats.start();
        ensure!(
            entrants >= fewest,
            "{} has no house bots, so it needs {fewest} entrants, and has {entrants}",
            self.game
        );
        let seats = rules.seats.min(entrants);
        let left_over = entrants * self.rounds_for(entrants) as usize % seats;
        ensure!(
            left_over == 0 || left_over >= fewest,
            "its last table would have {left_over} of {seats} players, and {} has no house bots \
             to fill it; edit --rounds to a multiple of {seats}",
            self.game
        );
        Ok(())
    }

    pub(super) fn rounds_for(&self, entrants: usize) -> u32 {
        let everyone = entrants.next_multiple_of(2).saturating_sub(1) as u32;
        let halvings = entrants.next_power_of_two().ilog2();
        match self.format {
            Format::RoundRobin => everyone,
            Format::Knockout => halvings,
            Format::Swiss => self.rounds.unwrap_or(halvings).min(everyone),
            Format::Tables => {
                self.rounds.unwrap_or(if self.games > 1 { 1 } else { 10 }) * self.games
            }
            Format::Gauntlet => self.baselines.len() as u32,
        }
    }
}
