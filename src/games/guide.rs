//! The interface that helps a person to play by hand. A guide sees only its own seat's lines, so it
//! cannot cheat.

use std::fmt::Display;

use matchline_protocol::{Control, printable};
use serde::Serialize;

/// Explains the referee's lines to a person, and turns what the person types into replies.
pub trait Guide: Send {
    /// Takes the referee's lines. Either shows them with an explanation and returns `None`, or
    /// returns a reply to send on the person's behalf.
    fn present(&mut self, lines: &str, prompted: bool, screen: &mut Screen) -> Option<String>;

    /// Turns what the person typed into a game line, or explains why it cannot.
    fn interpret(&mut self, typed: &str) -> Result<String, String>;

    /// Whether a line that looks like a lobby command is an answer to the open prompt.
    fn claims(&self, _typed: &str) -> bool {
        false
    }

    /// Why the people in the match may not talk at this moment, if the game forbids it.
    fn objection_to_talk(&self) -> Option<&'static str> {
        None
    }

    /// Whether anyone may know which seats owe a reply. In a game with secrets, that can give a
    /// role away.
    fn has_open_turns(&self) -> bool {
        false
    }
}

/// How a person has chosen to be told of the game.
#[derive(Clone, Copy, PartialEq)]
pub enum Presentation {
    /// Game lines as a bot gets them, and explanations as `@info` lines.
    Protocol,
    /// Sentences alone, for a terminal.
    Plain,
    /// Game lines, and `@view` lines in place of explanations, for a page that has its own words.
    Values,
}

/// Lines on their way to a person, in each [`Presentation`].
#[derive(Default)]
pub struct Screen {
    protocol: String,
    plain: String,
    values: String,
}

impl Screen {
    /// The plain view leaves these out.
    pub fn game_lines(&mut self, lines: &str) {
        self.protocol.push_str(lines);
        self.values.push_str(lines);
    }

    /// Something that the seat knows. Its JSON must be ASCII, and fit in a line.
    pub fn view(&mut self, values: &impl Serialize) {
        let json = serde_json::to_string(values).expect("a view is plain data");
        let line = Control::new("view").text(json);
        self.values.extend([line.as_str(), "\n"]);
    }

    /// What the plain view shows in place of game lines that a person can read.
    pub fn plain_lines(&mut self, text: &str) {
        for line in text.lines() {
            self.plain.extend([&printable(line), "\n"]);
        }
    }

    pub fn explain(&mut self, text: impl Display) {
        let text = text.to_string();
        for line in text.lines() {
            let info = Control::new("info").text(line);
            self.protocol.extend([info.as_str(), "\n"]);
        }
        self.plain_lines(&text);
    }

    pub fn text(&self, presentation: Presentation) -> &str {
        match presentation {
            Presentation::Protocol => &self.protocol,
            Presentation::Plain => &self.plain,
            Presentation::Values => &self.values,
        }
    }
}
