//! The interface of the bots that the server plays itself. A house bot sees only its own seat's
//! lines, so it cannot cheat.

use matchline_protocol::Name;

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
    pub fn player_name(self, number: usize) -> Name {
        let base = match self {
            Self::Strong => "house-strong",
            Self::Random => "house-random",
        };
        Name::resembling(base, number)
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

    /// Whether [`Self::answer`] is slow enough to be worth running on another thread. Such a bot
    /// hears no lines until it has answered.
    fn searches(&self) -> bool {
        false
    }
}
