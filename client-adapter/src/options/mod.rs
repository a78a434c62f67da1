//! The adapter's options, and what they ask it to do.

mod parse;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use matchline_bot_process::Launch;
use matchline_bot_process::bundle::Recipe;
use matchline_protocol::{Dialler, Name, ServerOptions, parse_positive_duration};

use crate::joined::Joined;
use crate::output::say;

const EXAMPLES: &str = "\
Examples:
  matchline-adapter --join LINK
  matchline-adapter pentago --vs house -- python3 bot.py
  matchline-adapter mafia --room lounge --dir players/bob
  matchline-adapter pentago --server 192.168.1.20 --name ann --forever -- ./bot
  matchline-adapter pentago --name ann --submit mybot --build make -- ./bot

Each match prints one line of results. The exit status is 0 when the matches were played, \
won or lost;
1 when the server could not be reached or the bot could not be started; and 2 on wrong usage.

Tokens are kept in your config folder, or in MATCHLINE_CONFIG_DIR. MATCHLINE_TOKEN overrides them.";

/// The flags that make sense only when the adapter plays.
const PLAYING_FLAGS: [&str; 10] = [
    "guest",
    "private",
    "tournament",
    "set",
    "games",
    "forever",
    "transcript",
    "dir",
    "jobs",
    "linger",
];

/// What the adapter is to do about a hosted bot, in place of playing.
pub enum HostingTask {
    Submit {
        folder: PathBuf,
        recipe: Recipe,
    },
    Restore(u32),
    Log(u64),
    /// Without a number, that of the latest version.
    Verdict(Option<u32>),
    Languages,
}

/// Connects a bot that speaks on stdin and stdout to a Matchline server, with a fresh process for
/// each match.
#[derive(Parser)]
#[command(name = "matchline-adapter", version, after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("private").multiple(true))]
pub struct Options {
    /// pentago, tankode, mafia, or another game that the server has
    #[arg(required_unless_present_any = ["completions", "token", "languages", "join"])]
    game: Option<Name>,
    /// Save the server, its fingerprint, and any name and token in this link, which the site or the
    /// organiser gives. With no GAME, that is all
    #[arg(long, value_name = "LINK")]
    #[arg(conflicts_with_all = ["server", "tls", "no_tls", "guest"])]
    join: Option<String>,
    /// What `--join` is to save, once the server has let the adapter in.
    #[arg(skip)]
    pub joining: Option<Joined>,
    #[command(flatten)]
    server: ServerOptions,
    /// The name to play under; it is registered on first use [default: the one that you joined
    /// with, or a guest's]
    #[arg(long)]
    pub name: Option<Name>,
    /// The name's token, as the organiser gave it; it is saved for later runs. With no GAME, that
    /// is all
    #[arg(long, conflicts_with = "guest")]
    pub token: Option<String>,
    /// Use the name without registering it, and so play unrated
    #[arg(long)]
    pub guest: bool,
    /// Meet whoever names the same room
    #[arg(long, value_name = "NAME", group = "private")]
    room: Option<Name>,
    /// Play against house, house-random, or a player: one who accepts challenges, or has handed in
    /// a bot
    #[arg(long, value_name = "NAME", group = "private")]
    pub vs: Option<Name>,
    /// Wait for others to challenge this bot, and play on their settings, unrated
    #[arg(long, conflicts_with_all = ["private", "tournament", "set"])]
    #[arg(conflicts_with_all = ["submit", "log", "verdict", "restore", "languages"])]
    pub accept_challenges: bool,
    /// Enter a tournament, and play until it is over
    #[arg(long, value_name = "NAME", conflicts_with_all = ["private", "guest", "set"])]
    pub tournament: Option<Name>,
    /// A setting for a room or a house match, such as time=5000
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting, requires = "private")]
    set: Vec<String>,
    /// How many matches to play [default: 1, or a whole tournament]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// Play until interrupted
    #[arg(long, conflicts_with = "games")]
    forever: bool,
    /// How many matches to play at once
    #[arg(long, short, value_name = "N", default_value = "1")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=64))]
    pub jobs: u8,
    /// Against the house, take the next seat in each match
    #[arg(long, requires = "vs", conflicts_with = "room")]
    rotate: bool,
    /// After a match, put the result in the file that MATCHLINE_MATCH names, end the bot's input,
    /// and give it this long to exit
    #[arg(long, value_name = "TIME", value_parser = parse_positive_duration)]
    pub linger: Option<Duration>,
    /// Log both directions and the bot's stderr, with times
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    /// Run a Mafia directory bot, in place of a command; its name is the default for --name
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    dir: Option<PathBuf>,
    /// How long one run of a directory bot may take
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_positive_duration)]
    #[arg(conflicts_with = "command")]
    run_timeout: Duration,
    /// Hand in the bot in this folder, for the server to run; with no COMMAND, the server
    /// chooses one by the files' names
    #[arg(long, value_name = "DIR", conflicts_with_all = PLAYING_FLAGS)]
    submit: Option<PathBuf>,
    /// With --submit, a line for sh that builds the bot in its folder
    #[arg(long, value_name = "COMMAND", requires = "submit")]
    build: Option<String>,
    /// Print what the bot that you handed in wrote to stderr in this match
    #[arg(long, value_name = "MATCH")]
    #[arg(conflicts_with_all = PLAYING_FLAGS, conflicts_with_all = ["submit", "command"])]
    log: Option<u64>,
    /// Print the log of the build and the trial of a version that you handed in [default: the
    /// latest]
    #[arg(long, value_name = "VERSION")]
    #[arg(conflicts_with_all = PLAYING_FLAGS, conflicts_with_all = ["submit", "log", "command"])]
    verdict: Option<Option<u32>>,
    /// Put an earlier version that you handed in back in play, as a new one
    #[arg(long, value_name = "VERSION", conflicts_with_all = PLAYING_FLAGS)]
    #[arg(conflicts_with_all = ["submit", "log", "verdict", "languages", "command"])]
    restore: Option<u32>,
    /// List the languages in which the server can run a bot that is handed in
    #[arg(long, conflicts_with_all = PLAYING_FLAGS)]
    #[arg(conflicts_with_all = ["submit", "log", "verdict", "command"])]
    languages: bool,
    /// Print a script that completes this command in a shell
    #[arg(long, value_name = "SHELL", exclusive = true, ignore_case = true)]
    completions: Option<clap_complete::Shell>,
    /// The bot, with its arguments
    #[arg(trailing_var_arg = true, value_name = "COMMAND")]
    #[arg(required_unless_present_any = ["dir", "completions", "token", "join"])]
    #[arg(required_unless_present_any = ["submit", "log", "verdict", "restore", "languages"])]
    command: Vec<OsString>,
}

impl Options {
    pub fn dialler(&self) -> anyhow::Result<Dialler> {
        Dialler::new(&self.server, |notice| say(notice))
    }

    /// Whether there is more to do than to join, or to save a token.
    pub fn has_task(&self) -> bool {
        self.game.is_some() || self.languages
    }

    pub fn hosting_task(&self) -> Option<HostingTask> {
        if self.languages {
            return Some(HostingTask::Languages);
        }
        let Some(folder) = self.submit.clone() else {
            let verdict = self.verdict.map(HostingTask::Verdict);
            let restore = self.restore.map(HostingTask::Restore);
            return self.log.map(HostingTask::Log).or(verdict).or(restore);
        };
        let words = self.command.iter();
        let recipe = Recipe {
            command: words.map(|word| word.to_string_lossy().into()).collect(),
            build: self.build.clone().unwrap_or_default(),
        };
        Some(HostingTask::Submit { folder, recipe })
    }

    pub fn game(&self) -> &str {
        self.game.as_ref().map_or("", Name::as_str)
    }

    pub fn launch(&self) -> Launch {
        match self.dir.clone() {
            Some(path) => Launch::Directory {
                path,
                run_timeout: self.run_timeout,
            },
            None => Launch::Program {
                path: self.command[0].clone(),
                arguments: self.command[1..].to_vec(),
                unset: &[],
            },
        }
    }

    /// How many matches to play, or `None` for no limit.
    pub fn games(&self) -> Option<u64> {
        if self.forever || self.tournament.is_some() {
            self.games
        } else {
            Some(self.games.unwrap_or(1))
        }
    }

    /// The `@play` command for a match. `match_index` counts the matches from 0.
    pub fn play_command(&self, match_index: u64) -> String {
        let mut words = vec![format!("@play {}", self.game())];
        if let Some(room) = &self.room {
            words.push(format!("room={room}"));
        }
        if let Some(opponent) = &self.vs {
            words.push(format!("vs={opponent}"));
        }
        if let Some(tournament) = &self.tournament {
            words.push(format!("tournament={tournament}"));
        }
        if self.rotate {
            words.push(format!("seat={match_index}"));
        }
        if self.accept_challenges {
            words.push("challenges=all".into());
        }
        words.extend(self.set.iter().cloned());
        words.join(" ")
    }
}

fn parse_setting(text: &str) -> Result<String, &'static str> {
    let is_word = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_graphic());
    if let Some((key, value)) = text.split_once('=')
        && is_word(key.trim())
        && is_word(value.trim())
    {
        Ok(format!("{}={}", key.trim(), value.trim()))
    } else {
        Err("write KEY=VALUE, with no spaces inside the value")
    }
}
