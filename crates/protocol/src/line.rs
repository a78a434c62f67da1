//! Tells game lines apart from commands and control lines. Those start with `@`, and a game line
//! that starts with `@` travels with a second one.

use std::borrow::Cow;

use crate::control::Control;

/// A line from a client that is playing.
#[derive(Debug, PartialEq)]
pub enum ClientLine {
    /// The whole line, including its `@`.
    Command(String),
    Game(String),
}

/// A line from the server.
#[derive(Debug, PartialEq)]
pub enum ServerLine {
    Control(Control),
    Game(String),
}

impl ClientLine {
    #[inline]
    pub fn parse(mut line: String) -> Self {
        match line.as_bytes() {
            [b'@', b'@', ..] => Self::Game(line.split_off(1)),
            [b'@', ..] => Self::Command(line),
            _ => Self::Game(line),
        }
    }
}

impl ServerLine {
    pub fn parse(line: String) -> Self {
        match ClientLine::parse(line) {
            ClientLine::Command(line) => Self::Control(Control::received(&line)),
            ClientLine::Game(line) => Self::Game(line),
        }
    }
}

/// Spells a game line so that the other side, which trims it, cannot take it for a command or a
/// control line.
pub fn escape_game_line(line: &str) -> Cow<'_, str> {
    let trimmed = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if trimmed.starts_with('@') {
        format!("@{trimmed}").into()
    } else {
        line.into()
    }
}
