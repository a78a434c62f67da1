//! The games, as pure state machines: no sockets, clocks, threads or ambient randomness.
//!
//! A game is one folder with a [`Game`] in it, and one entry in [`GAMES`].

mod film;
mod mafia;
mod outcome;
mod pentago;
mod players;
mod random;
mod referee;
mod rules;
mod settings;
#[cfg(test)]
mod sparring;
mod table;
mod tankode;
mod workshop;

use std::ops::RangeInclusive;

use matchline_protocol::quote;

pub use film::{Film, View};
pub use outcome::{Fault, Outcome, Placing, Verdict};
pub use players::{Guide, HouseBot, Level, Screen};
pub use random::Random;
pub use referee::{Mistake, Output, Referee, Setup};
pub use rules::{Rules, TimeControl};
pub use settings::{SettingError, Settings, SettingsReader};
pub use table::Table;
pub use workshop::{Contender, Lineup, Workshop};

/// Raw ports are numbered in this order, so a new game goes last.
pub static GAMES: &[&Game] = &[&pentago::GAME, &tankode::GAME, &mafia::GAME];

/// All that the rest of the program knows about a game.
pub struct Game {
    pub name: &'static str,
    pub summary: &'static str,
    /// Stored with each match. It goes up when the same replies would give another result.
    pub rules_version: u32,
    /// The answer to `help GAME`.
    pub help: fn() -> String,
    /// The first is the default.
    pub seats: RangeInclusive<usize>,
    pub time_ms: u64,
    pub delay_ms: u64,
    /// Whether a blank line is an answer. Otherwise it is skipped.
    pub blank_answers: bool,
    /// For a game in which a line that comes before its prompt is nearly always a bug.
    pub early_line_warning: Option<&'static str>,
    /// Whether any view of it would help a player, so that public and tournament matches are shown only afterwards.
    pub hides_contests: bool,
    /// Names that would garble this game's lines.
    pub forbidden_names: &'static [&'static str],
    /// Those of the game's own settings that no other player may learn.
    pub secret_settings: &'static [&'static str],
    /// Reads the game's own settings for a number of seats.
    pub configure: fn(&mut SettingsReader, usize) -> Configured,
    pub house_bot: fn(Level, Random) -> Box<dyn HouseBot>,
    pub workshop: Workshop,
}

pub type Configured = Result<Box<dyn Setup>, SettingError>;

#[derive(Debug, thiserror::Error)]
#[error("there is no game {0}; the games are {games}", games = names().join(", "))]
pub struct UnknownGame(String);

pub fn find(name: &str) -> Result<&'static Game, UnknownGame> {
    GAMES.iter().copied().find(|game| game.name.eq_ignore_ascii_case(name)).ok_or_else(|| UnknownGame(quote(name)))
}

pub fn names() -> Vec<&'static str> {
    GAMES.iter().map(|game| game.name).collect()
}

impl Game {
    /// Why a player of this name cannot sit in this game, if it cannot.
    pub fn objection_to(&self, name: &str) -> Option<String> {
        self.forbidden_names.iter().any(|forbidden| forbidden.eq_ignore_ascii_case(name)).then(|| {
            format!("a {} player named {name} would be mistaken for the referee; take another name", self.name)
        })
    }
}
