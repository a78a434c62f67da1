//! What `matchline play` and `matchline check` need to know about a game.

use std::path::PathBuf;

use anyhow::ensure;
use clap::{Arg, ArgMatches};

use super::settings::Settings;

pub struct Tooling {
    /// Adds the game's own arguments to `play`, as its original referee had them.
    pub arguments: fn(clap::Command) -> clap::Command,
    pub lineup: fn(&ArgMatches) -> anyhow::Result<Lineup>,
    /// The name that a bot gives itself in a first line that it prints unasked.
    pub own_name: fn(&str) -> Option<String>,
    /// Whether its bots may be directories, which speak through files.
    pub directory_bots: bool,
    /// Whether `matchline play` takes a name before each command.
    pub takes_names: bool,
    /// Whether a match opens with a block of lines that ends in a blank line and needs no answer.
    pub has_opening_block: bool,
    /// Advice for a series whose games repeat each other.
    pub variety: &'static str,
    pub trials: &'static [TrialMatch],
    /// How many replies a long match takes, for judging whether a bot's pace would outlast its
    /// clock.
    pub long_match: u32,
    /// The likely cause of a refused reply, from the prompt and the reply.
    pub diagnose: fn(&str, &str) -> Option<&'static str>,
    /// Kinds of slip that a correct bot may make.
    pub harmless_slips: &'static [&'static str],
}

/// The players and settings that a `play` command line names.
#[derive(Default)]
pub struct Lineup {
    pub contenders: Vec<LineupEntry>,
    pub settings: Settings,
}

pub enum LineupEntry {
    /// `line` is a shell command or the name of a house bot. If `name` is `None`, the bot names
    /// itself.
    Command { name: Option<String>, line: String },
    /// A directory bot. If `name` is `None`, the directory's name is used. `folder` is the folder
    /// of players that the bot was found in.
    Directory {
        name: Option<String>,
        path: PathBuf,
        folder: Option<PathBuf>,
    },
}

/// The `--names` option, for a game whose arguments do not name the players.
pub fn names_option() -> Arg {
    Arg::new("names")
        .long("names")
        .value_name("NAME,...")
        .value_delimiter(',')
        .help("Names for the commands, in order")
}

/// Hands out the names of [`names_option`]. Commands past the last name keep their own.
pub fn give_names(contenders: &mut [LineupEntry], matches: &ArgMatches) -> anyhow::Result<()> {
    let mut names = matches.get_many::<String>("names").into_iter().flatten();
    for contender in contenders {
        if let LineupEntry::Command { name, .. } = contender
            && let Some(given) = names.next()
        {
            ensure!(
                !given.trim().is_empty(),
                "--names has an empty name; write them as in --names New,Old"
            );
            *name = Some(given.trim().into());
        }
    }
    ensure!(
        names.next().is_none(),
        "--names has more names than there are commands; give at most one for each"
    );
    Ok(())
}

/// Advice for a reply that has too many or too few fields.
pub fn advice_on_field_count(reply: &str) -> &'static str {
    let is_word = |field: &str| field.chars().filter(char::is_ascii_alphabetic).count() > 2;
    if reply.split_whitespace().any(is_word) {
        "if this is debug text, print it to stderr, because stdout is for replies only"
    } else {
        "print the right number of fields, with only spaces between them"
    }
}

/// One of the matches that `matchline check` plays.
pub struct TrialMatch {
    /// The bot's.
    pub seat: usize,
    /// `KEY=VALUE` words.
    pub settings: &'static str,
}
