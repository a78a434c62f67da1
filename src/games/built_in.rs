//! The games whose rules are in this program.

use super::{Game, mafia, pentago, tankode};

/// Raw ports are numbered in this order, so a new game goes last.
pub static BUILT_IN: &[&Game] = &[&pentago::GAME, &tankode::GAME, &mafia::GAME];

pub fn built_in(name: &str) -> Option<&'static Game> {
    BUILT_IN
        .iter()
        .copied()
        .find(|game| game.name.eq_ignore_ascii_case(name))
}
