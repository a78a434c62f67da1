//! What the greeting, `help` and `games` say.

use matchline_protocol::{Control, quote};

use crate::catalogue::Catalogue;
use crate::config::Config;
use crate::games::Game;
use crate::server::session::command::{COMMANDS, HelpPage};

const PLAY: &str = "\
play GAME                   the public queue, on the server's settings
play GAME room=NAME         meet whoever names the same room; the first to come fixes the settings
play GAME vs=house          start now against the strong house bot; vs=house-random is easier
play GAME vs=NAME           play NAME: a bot that takes challenges, a hosted bot, or a person who \
                    accepts
play GAME challenges=all    wait until someone challenges you, and play on their settings
play GAME tournament=NAME   enter a tournament, and wait for your next match in it
With room= or vs= you may add seats=, seed=, time=, delay=, startup= and the game's own settings.
To play a friend by hand, see: help friends
In a match, start a command with @, as in @resign. With manual on, you need not.";

const FRIENDS: &str = "\
Two of you: each types login NAME. One types: challenge NAME pentago, and the other: accept
More of you: all type: meet mafia room=ours. When everyone is in, one types fill, and bots take \
                       the empty seats.
Anyone can find such a room with rooms. For a private one, type manual on, and then: play mafia \
                       room=ours
Afterwards, rematch plays the same people again, and say reaches only them until you type leave.
None of these matches is rated.
say TEXT talks to those who are where you are, and tells you who they are. In Mafia and games from \
                       folders, write @say, since say may be a move.";

const IN_A_MATCH: &str = "\
Besides your moves, you can type: @say TEXT, @undo, @plain, @who, @resign or @quit.";

const CLOCK: &str = "\
Each seat has a bank of `time` ms. The first `delay` ms of every reply are free, and the first reply
gets `startup` ms more. The rest comes out of the bank, and a seat with an empty bank is out.
With manual on, you have ten minutes for every reply.";

pub fn hello(needs_login: bool) -> Control {
    let text = if needs_login {
        "Welcome to Matchline. This server is private, so first type: login NAME TOKEN"
    } else {
        "Welcome to Matchline. At a terminal, first type: plain. Then login NAME to meet friends, \
         practice pentago to play right away, or help."
    };
    Control::new("hello").with("protocol", 1).text(text)
}

/// `playing` is the game of the client's match, if it is in one.
pub fn help(
    topic: Option<&str>,
    playing: Option<&Game>,
    config: &Config,
) -> Result<String, Control> {
    let catalogue = &config.catalogue;
    let line = |&(_, usage, purpose): &(HelpPage, &str, &str)| format!("{usage:39}{purpose}\n");
    let page = |wanted| -> String {
        let listed = COMMANDS.iter().filter(|&&(page, ..)| page == wanted);
        listed.map(line).collect()
    };
    match topic {
        None if let Some(game) = playing => {
            Ok(format!("{}\n{IN_A_MATCH}", game.source.help().trim_end()))
        }
        None => Ok(page(HelpPage::First) + "GAME is one of: " + &catalogue.list()),
        Some("more") => Ok(page(HelpPage::More) + "For adapters and workers: help programs"),
        Some("programs") => Ok(page(HelpPage::Programs)),
        Some("play") => Ok(PLAY.into()),
        Some("friends") => Ok(FRIENDS.into()),
        Some("clock") => Ok(CLOCK.into()),
        Some(topic) => {
            if let Ok(game) = catalogue.find(topic) {
                return Ok(game.source.help() + &queue_note(game, config).unwrap_or_default());
            }
            let command = COMMANDS
                .iter()
                .map(line)
                .find(|line| line.split(' ').next() == Some(topic));
            command.ok_or_else(|| {
                let advice = format!("there is no help on {}; type help", quote(topic));
                Control::error("unknown-topic", advice)
            })
        }
    }
}

/// A game's help has its default settings, which the organiser may have changed for the queue.
fn queue_note(game: &'static Game, config: &Config) -> Option<String> {
    let changes = config.queue_changes(game).ok()?;
    (!changes.is_empty()).then(|| format!("\nThis server's public queue has: {changes}"))
}

pub fn games(catalogue: &Catalogue) -> String {
    let games = catalogue.games();
    let longest_name = games.iter().map(|game| game.name.len()).max();
    let width = longest_name.unwrap_or(0) + 2;
    let lines: String = games
        .iter()
        .map(|game| format!("{:width$}{}\n", game.name, game.summary))
        .collect();
    lines + "Type help GAME for the rules, or practice GAME to try one."
}
