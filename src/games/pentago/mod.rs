//! Pentago: place a stone, turn a quadrant, make five in a row.

mod board;
mod bot;
mod guide;
mod lines;
mod referee;
mod search;
#[cfg(test)]
mod tests;
mod tooling;

use matchline_protocol::Name;

use super::{
    BuiltInSource, Configured, Game, Guide, Referee, SettingsReader, Setup, StarterBot, TimeControl,
};

pub static GAME: Game = Game {
    name: "pentago",
    summary: "2 players; five in a row, on a board whose quarters turn",
    rules_version: 1,
    seats: 2..=2,
    clock: Some(TimeControl::new(60_000, 0)),
    line_bytes: None,
    blank_answers: false,
    early_line_warning: None,
    hides_live_matches: false,
    forbidden_names: &[],
    secret_settings: &[],
    source: &BuiltInSource {
        starter: Some(StarterBot {
            file: "pentago.py",
            source: include_str!("../../../examples/pentago.py"),
        }),
        help: || RULES.into(),
        configure,
        house_bot: |level, random| Box::new(bot::Bot::new(level, random)),
    },
    tooling: tooling::TOOLING,
};

const RULES: &str = "\
Pentago is played on a 6x6 board made of four 3x3 quadrants. o moves first.
On your turn, place a stone on an empty cell and then turn one quadrant by 90 degrees.
Five of your stones in a row, column or diagonal win.
A move is four numbers: x y quadrant direction, such as 1 4 0 1.
  x, y       column and row, 0 to 5 from the top left
  quadrant   0 top left, 1 top right, 2 bottom left, 3 bottom right
  direction  0 counterclockwise, 1 clockwise
Settings: time=60000 delay=0 startup=5000 (all in ms), opening=0 (random first moves), seed.
Try it: practice pentago, or practice pentago vs=house-random for an easy game.";

struct Pentago {
    /// How many moves are drawn from the seed before the players take over.
    opening: usize,
}

fn configure(settings: &mut SettingsReader, _seats: usize) -> Configured {
    // After eight moves nobody has five stones, so an opening cannot end the game.
    let opening = settings.number("opening", 0, 0..=8)?;
    Ok(Box::new(Pentago { opening }))
}

impl Setup for Pentago {
    fn referee(&self, players: &[Name], seed: u64) -> Box<dyn Referee> {
        Box::new(referee::Match::new(players, self.opening, seed))
    }

    fn guide(&self) -> Box<dyn Guide> {
        Box::new(guide::PentagoGuide::default())
    }
}
