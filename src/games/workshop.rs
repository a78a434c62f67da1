//! What `matchline play` and `matchline check` need to know about a game.

use std::path::PathBuf;

use super::Settings;

pub struct Workshop {
    /// Adds the game's own arguments to `play`, as its original referee had them.
    pub arguments: fn(clap::Command) -> clap::Command,
    pub lineup: fn(&clap::ArgMatches) -> anyhow::Result<Lineup>,
    /// The name that a bot gives itself in a first line that it prints unasked.
    pub own_name: fn(&str) -> Option<String>,
    /// Whether its bots may be directories, which speak through files.
    pub directory_bots: bool,
    /// Advice for a series whose games repeat each other.
    pub variety: &'static str,
    /// The matches of a check: the bot's seat, and the settings.
    pub trials: &'static [(usize, &'static str)],
    /// How many replies a long match takes, for judging whether a bot's pace would outlast its clock.
    pub long_match: u32,
    /// The likely cause of a refused reply, from the prompt and the reply.
    pub diagnose: fn(&str, &str) -> Option<&'static str>,
    /// Kinds of slip that a correct bot may make.
    pub harmless_slips: &'static [&'static str],
}

/// Who plays, and on what terms.
#[derive(Default)]
pub struct Lineup {
    pub contenders: Vec<Contender>,
    pub settings: Settings,
}

pub enum Contender {
    /// A line for the shell, or the name of a house bot. Without a name, it names itself.
    Command {
        name: Option<String>,
        line: String,
    },
    Directory(PathBuf),
}
