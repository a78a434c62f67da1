//! House bots, and guides for people. Both work from one seat's lines alone, so neither can cheat.

use std::fmt::Display;

use matchline_protocol::Control;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Level {
    Random,
    Strong,
}

impl Level {
    /// Reads `house` or `house-random`.
    pub fn from_house_name(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "house" => Some(Self::Strong),
            "house-random" => Some(Self::Random),
            _ => None,
        }
    }

    /// The name of the `number`th house bot in a match.
    pub fn player_name(self, number: usize) -> matchline_protocol::Name {
        matchline_protocol::Name::resembling(
            if self == Self::Strong {
                "house-strong"
            } else {
                "house-random"
            },
            number,
        )
    }
}

pub trait HouseBot: Send {
    /// Whether the bot owes a line before it has heard any.
    fn speaks_first(&self) -> bool {
        false
    }

    /// Takes one line from the referee, and says whether an answer is now due.
    fn hear(&mut self, line: &str) -> bool;

    fn answer(&mut self) -> String;

    /// Whether [`Self::answer`] searches. If not, it costs less than handing it to another thread
    /// would. A bot that searches hears nothing until it has answered.
    fn searches(&self) -> bool {
        false
    }
}

/// Stands between the referee and a person.
pub trait Guide: Send {
    /// Takes the referee's lines. Either shows them with an explanation, or returns the answer
    /// given for the person.
    fn present(&mut self, lines: &str, prompted: bool, screen: &mut Screen) -> Option<String>;

    /// Turns what the person typed into a game line, or explains why it cannot.
    fn interpret(&mut self, typed: &str) -> Result<String, String>;

    /// Whether a line that looks like a lobby command is an answer to the open prompt.
    fn claims(&self, _typed: &str) -> bool {
        false
    }

    /// Whether anyone may know which seats owe a reply. In a game with secrets, that can give a
    /// role away.
    fn has_open_turns(&self) -> bool {
        false
    }
}

/// Lines on their way to a person.
#[derive(Default)]
pub struct Screen(String);

impl Screen {
    pub fn game_lines(&mut self, lines: &str) {
        self.0.push_str(lines);
    }

    pub fn explain(&mut self, text: impl Display) {
        for line in text.to_string().lines() {
            self.0
                .extend([Control::new("info").text(line).as_str(), "\n"]);
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
