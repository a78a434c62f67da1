//! The guide for a game that a program referees. It only passes lines on, because the program
//! explains the game in its hints.

use matchline_protocol::{escape_game_line, printable};

use crate::games::{Guide, Screen};

/// The lobby commands that work during a match. The game's moves are unknown here, so every other
/// line is treated as a move.
const COMMANDS_IN_A_MATCH: [&str; 6] = ["help", "games", "who", "plain", "resign", "quit"];

pub struct ProgramGuide;

impl Guide for ProgramGuide {
    fn present(&mut self, lines: &str, _prompted: bool, screen: &mut Screen) -> Option<String> {
        for line in lines.lines() {
            let line = printable(&line.replace('\t', " ")).into_owned() + "\n";
            screen.game_lines(&escape_game_line(&line));
            screen.plain_lines(&line);
        }
        None
    }

    fn interpret(&mut self, typed: &str) -> Result<String, String> {
        Ok(typed.into())
    }

    fn claims(&self, typed: &str) -> bool {
        let word = typed.split_whitespace().next().unwrap_or_default();
        !COMMANDS_IN_A_MATCH
            .iter()
            .any(|command| command.eq_ignore_ascii_case(word))
    }
}
