//! The description of one game.

use std::ops::RangeInclusive;

use super::{GameSource, TimeControl, Tooling};

/// All that the rest of the program knows about a game.
pub struct Game {
    pub name: &'static str,
    pub summary: &'static str,
    /// Stored with each match. It goes up when the same replies would give another result.
    pub rules_version: u32,
    /// The allowed numbers of seats. The lowest is the default.
    pub seats: RangeInclusive<usize>,
    /// The defaults of the clock. `None` if the server cannot tell when a reply is due.
    pub clock: Option<TimeControl>,
    /// The most bytes in a line to or from a bot, in a game that a program referees. `None` for a
    /// built-in game, where each reply is one line of the usual length.
    pub line_bytes: Option<usize>,
    /// Whether a blank line is an answer. Otherwise it is skipped.
    pub blank_answers: bool,
    /// The warning for a line that comes before its prompt, in a game where that is nearly always a
    /// bug.
    pub early_line_warning: Option<&'static str>,
    /// Whether public and tournament matches are shown only once they are over, because any live
    /// view would help a player.
    pub hides_live_matches: bool,
    /// Names that would garble this game's lines.
    pub forbidden_names: &'static [&'static str],
    /// The game's own settings that no other player may learn.
    pub secret_settings: &'static [&'static str],
    pub source: &'static dyn GameSource,
    pub tooling: Tooling,
}

impl Game {
    /// Whether each match starts a referee process.
    pub fn has_referee_program(&self) -> bool {
        self.line_bytes.is_some()
    }

    /// Whether the server knows the game's turns. Only then does it keep a clock, give people time
    /// to think, and have frames to show.
    pub fn has_turns(&self) -> bool {
        self.clock.is_some()
    }

    /// The digest of the game's folder, if it has one.
    pub fn digest(&self) -> Option<&'static str> {
        self.source.assets().digest
    }

    /// Why a player of this name cannot sit in this game, if it cannot.
    pub fn objection_to(&self, name: &str) -> Option<String> {
        let is_forbidden = self
            .forbidden_names
            .iter()
            .any(|forbidden| forbidden.eq_ignore_ascii_case(name));
        let game = self.name;
        is_forbidden.then(|| {
            format!(
                "a {game} player named {name} would be mistaken for the referee; take another name"
            )
        })
    }
}
