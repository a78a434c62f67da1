//! What `help` and `games` say.

use matchline_protocol::{Control, quote};

use super::command::COMMANDS;
use crate::games::{self, GAMES};

const PLAY: &str = "\
play GAME                   the public queue, on the server's settings
play GAME room=NAME         meet whoever names the same room; the first to come fixes the settings
play GAME vs=house          start now against the strong house bot; vs=house-random is easier
play GAME tournament=NAME   enter a tournament, and wait for your next match in it
With room= or vs= you may add seats=, seed=, time=, delay=, startup= and the game's own settings.
To play a friend by hand, both type: manual on, and then: play pentago room=ours
In a match, start a command with @, as in @resign. With manual on, you need not.";

const CLOCK: &str = "\
Each seat has a bank of `time` ms. The first `delay` ms of every reply are free, and the first reply
gets `startup` ms more. The rest comes out of the bank, and a seat with an empty bank is out.
With manual on, you have ten minutes for every reply.";

pub fn help(topic: Option<&str>) -> Result<String, Control> {
    let commands = COMMANDS.iter().map(|(usage, purpose)| format!("{usage:31}{purpose}\n"));
    match topic {
        None => Ok(format!("{}GAME is one of: {}", commands.collect::<String>(), games::names().join(", "))),
        Some("play") => Ok(PLAY.into()),
        Some("clock") => Ok(CLOCK.into()),
        Some(topic) => games::find(topic)
            .map(|game| (game.help)())
            .ok()
            .or_else(|| commands.clone().find(|line| line.split(' ').next() == Some(topic)))
            .ok_or_else(|| Control::error("unknown-topic", format!("there is no help on {}; type help", quote(topic)))),
    }
}

pub fn games() -> String {
    let lines: String = GAMES.iter().map(|game| format!("{:9}{}\n", game.name, game.summary)).collect();
    lines + "Type help GAME for the rules, or practice GAME to try one."
}
