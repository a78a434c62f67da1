//! The interface that helps a person to play by hand. A guide sees only its own seat's lines, so it
//! cannot cheat.

use std::fmt::Display;

use matchline_protocol::Control;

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
            let info = Control::new("info").text(line);
            self.0.extend([info.as_str(), "\n"]);
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
