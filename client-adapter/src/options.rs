//! The command line.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use matchline_bot_process::Launch;
use matchline_bot_process::bundle::Recipe;
use matchline_protocol::ServerOptions;
use matchline_protocol::{Name, parse_positive_duration};

use crate::output::exit_after_printing;

const EXAMPLES: &str = "\
Examples:
  matchline-adapter pentago --vs house -- python3 bot.py
  matchline-adapter mafia --room lounge --dir players/bob
  matchline-adapter pentago --server 192.168.1.20 --name ann --forever -- ./bot
  matchline-adapter --server 192.168.1.20 --name ann --token TOKEN
  matchline-adapter pentago --name ann --submit mybot --build make -- ./bot

Each match prints one line of results. The exit status is 0 when the matches were played, won or \
                        lost;
1 when the server could not be reached or the bot could not be started; and 2 on wrong usage.

Tokens are kept in your config folder, or in MATCHLINE_CONFIG_DIR. MATCHLINE_TOKEN overrides them.";

const PLAYING: [&str; 10] = [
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

/// What the adapter is to do in place of playing.
pub enum Errand {
    Submit { folder: PathBuf, recipe: Recipe },
    Log(u64),
    SaveToken,
}

/// Connects a bot that speaks on stdin and stdout to a Matchline server, with a fresh process for
/// each match.
#[derive(Parser)]
#[command(name = "matchline-adapter", version, after_help = EXAMPLES, group = clap::ArgGroup::new("private").multiple(true))]
pub struct Options {
    /// pentago, tankode, mafia, or another game that the server has
    #[arg(required_unless_present_any = ["completions", "token"])]
    game: Option<Name>,
    #[command(flatten)]
    pub server: ServerOptions,
    /// The name to play under; it is registered on first use [default: a guest name from the
    /// server]
    #[arg(long)]
    pub name: Option<Name>,
    /// The name's token, as the organiser gave it; it is saved for later runs. With no GAME, that
    /// is all
    #[arg(long, requires = "name", conflicts_with = "guest")]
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
    #[arg(long, conflicts_with_all = ["private", "tournament", "set", "submit", "log"])]
    pub accept_challenges: bool,
    /// Enter a tournament, and play until it is over
    #[arg(long, value_name = "NAME", conflicts_with_all = ["private", "guest", "set"])]
    pub tournament: Option<Name>,
    /// A setting for a room or a house match, such as time=5000
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting, requires = "private")]
    set: Vec<String>,
    /// How many matches to play [default: 1, or a whole tournament]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// Play until interrupted
    #[arg(long, conflicts_with = "games")]
    forever: bool,
    /// How many matches to play at once
    #[arg(long, short, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..=64))]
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
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_positive_duration, conflicts_with = "command")]
    run_timeout: Duration,
    /// Hand in the bot in this folder, for the server to run; with no COMMAND, it is a Mafia
    /// directory bot
    #[arg(long, value_name = "DIR", requires = "name", conflicts_with_all = PLAYING)]
    submit: Option<PathBuf>,
    /// With --submit, a line for sh that builds the bot in its folder
    #[arg(long, value_name = "COMMAND", requires = "submit")]
    build: Option<String>,
    /// Print what the bot that you handed in wrote to stderr in this match
    #[arg(long, value_name = "MATCH", requires = "name", conflicts_with_all = PLAYING, conflicts_with_all = ["submit", "command"])]
    log: Option<u64>,
    /// Print a script that completes this command in a shell
    #[arg(long, value_name = "SHELL", exclusive = true, ignore_case = true)]
    completions: Option<clap_complete::Shell>,
    /// The bot, with its arguments
    #[arg(trailing_var_arg = true, required_unless_present_any = ["dir", "completions", "submit", "log", "token"], value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Options {
    /// Reads the command line, or exits with its usage.
    pub fn read() -> Self {
        let mut options = match Self::try_parse() {
            Ok(options) => options,
            Err(usage) if usage.use_stderr() => usage.exit(),
            Err(help) => exit_after_printing(help.print()),
        };
        if let Some(shell) = options.completions {
            // These are only offered: a newer server may have more games.
            let mut command = Self::command().mut_args(|arg| {
                if arg.get_id() == "game" {
                    arg.value_parser(["pentago", "tankode", "mafia"])
                } else {
                    arg
                }
            });
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, "matchline-adapter", &mut script);
            exit_after_printing(std::io::stdout().write_all(&script));
        }
        if let Some(mistake) = options.mistake() {
            Self::command()
                .error(ErrorKind::ArgumentConflict, mistake)
                .exit();
        }
        if options.dir.is_some() && !options.game().eq_ignore_ascii_case("mafia") {
            Self::command()
                .error(
                    ErrorKind::ArgumentConflict,
                    "--dir is for Mafia; give this bot as -- COMMAND",
                )
                .exit();
        }
        let directory = options.dir.as_ref().and_then(|dir| dir.canonicalize().ok());
        if let (None, Some(name)) = (
            &options.name,
            directory.as_deref().and_then(Path::file_name),
        ) {
            let misnamed = |error| {
                Self::command()
                    .error(ErrorKind::InvalidValue, format!("{error}; give --name"))
                    .exit()
            };
            options.name = Some(name.to_string_lossy().parse().unwrap_or_else(misnamed));
        }
        options
    }

    fn mistake(&self) -> Option<&'static str> {
        let has_task = self.dir.is_some()
            || self.submit.is_some()
            || self.log.is_some()
            || !self.command.is_empty();
        let mistakes = [
            (self.game.is_none() && has_task, "name the game first"),
            (
                self.game.is_some() && !has_task,
                "give the bot as -- COMMAND; to save the token only, leave the game out",
            ),
            (
                self.jobs > 1 && self.tournament.is_some(),
                "an entrant plays one match at a time; leave --jobs out",
            ),
            (
                self.jobs > 1 && self.room.is_some(),
                "a name has one seat in a room; leave --jobs out",
            ),
            (
                self.jobs > 1 && self.dir.is_some(),
                "a directory serves one match at a time; leave --jobs out",
            ),
            (
                self.jobs > 1 && self.transcript.is_some(),
                "matches at once would mix in the transcript; leave --jobs out",
            ),
            (
                self.jobs > 1 && self.guest && self.name.is_some(),
                "a guest's name has one connection; leave --guest or --name out",
            ),
        ];
        mistakes
            .into_iter()
            .find(|&(is_made, _)| is_made)
            .map(|(_, advice)| advice)
    }

    pub fn errand(&self) -> Option<Errand> {
        if self.game.is_none() {
            return Some(Errand::SaveToken);
        }
        let Some(folder) = self.submit.clone() else {
            return self.log.map(Errand::Log);
        };
        let command = self
            .command
            .iter()
            .map(|word| word.to_string_lossy().into())
            .collect();
        Some(Errand::Submit {
            folder,
            recipe: Recipe {
                command,
                build: self.build.clone().unwrap_or_default(),
            },
        })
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

    /// How many matches to play, if there is an end to them.
    pub fn games(&self) -> Option<u64> {
        if self.forever || self.tournament.is_some() {
            self.games
        } else {
            Some(self.games.unwrap_or(1))
        }
    }

    /// `turn` counts the matches from 0.
    pub fn play_command(&self, turn: u64) -> String {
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
            words.push(format!("seat={turn}"));
        }
        if self.accept_challenges {
            words.push("challenges=all".into());
        }
        words.extend(self.set.iter().cloned());
        words.join(" ")
    }
}

fn setting(text: &str) -> Result<String, &'static str> {
    let is_word =
        |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_graphic());
    match text
        .split_once('=')
        .map(|(key, value)| [key.trim(), value.trim()])
    {
        Some(parts) if parts.iter().all(is_word) => Ok(parts.join("=")),
        _ => Err("write KEY=VALUE, with no spaces inside the value"),
    }
}
