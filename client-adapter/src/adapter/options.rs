//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use matchline_adapter::Launch;
use matchline_protocol::Name;

const EXAMPLES: &str = "\
Examples:
  matchline-adapter pentago --vs house -- python3 bot.py
  matchline-adapter mafia --room lounge --dir players/bob
  matchline-adapter pentago --server 192.168.1.20 --name ann --forever -- ./bot

Each match prints one line of results. The exit status is 0 when the matches were played, won or lost;
1 when the server could not be reached or the bot could not be started; and 2 on wrong usage.

Tokens are kept in your config folder, or in MATCHLINE_CONFIG_DIR. MATCHLINE_TOKEN overrides them.";

/// Connects a bot that speaks on stdin and stdout to a Matchline server, with a fresh process for each match.
#[derive(Parser)]
#[command(name = "matchline-adapter", version, after_help = EXAMPLES, group = clap::ArgGroup::new("private").multiple(true))]
pub struct Options {
    /// pentago, tankode or mafia
    #[arg(required_unless_present = "completions")]
    game: Option<Name>,
    /// The server; the port may be left out
    #[arg(long, value_name = "HOST:PORT", default_value = "localhost")]
    pub server: String,
    /// The name to play under; it is registered on first use [default: a guest name from the server]
    #[arg(long)]
    pub name: Option<Name>,
    /// Use the name without registering it, and so play unrated
    #[arg(long)]
    pub guest: bool,
    /// Meet whoever names the same room
    #[arg(long, value_name = "NAME", group = "private")]
    room: Option<Name>,
    /// Play against house bots
    #[arg(long, value_parser = ["house", "house-random"], ignore_case = true, group = "private")]
    pub vs: Option<String>,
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
    /// Log both directions and the bot's stderr, with times
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    /// Connect through TLS, by default to port 7443, and trust the system's certificates
    #[arg(long)]
    pub tls: bool,
    /// Trust the certificate with this SHA-256, which the server prints as it starts
    #[arg(long, value_name = "SHA256", requires = "tls", value_parser = fingerprint)]
    pub fingerprint: Option<[u8; 32]>,
    /// Trust the authorities in this PEM file
    #[arg(long, value_name = "FILE", requires = "tls", conflicts_with = "fingerprint")]
    pub ca: Option<PathBuf>,
    /// Run a Mafia directory bot, in place of a command; its name is the default for --name
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    dir: Option<PathBuf>,
    /// How long one run of a directory bot may take
    #[arg(long, value_name = "TIME", default_value = "5s", conflicts_with = "command")]
    run_timeout: humantime::Duration,
    /// Print a script that completes this command in a shell
    #[arg(long, value_name = "SHELL", exclusive = true, ignore_case = true)]
    completions: Option<clap_complete::Shell>,
    /// The bot, with its arguments
    #[arg(trailing_var_arg = true, required_unless_present_any = ["dir", "completions"], value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Options {
    /// Reads the command line, or exits with its usage.
    pub fn read() -> Self {
        let mut options = Self::parse();
        if let Some(shell) = options.completions {
            // These are only offered: a newer server may have more games.
            let mut command = Self::command().mut_args(|arg| {
                if arg.get_id() == "game" { arg.value_parser(["pentago", "tankode", "mafia"]) } else { arg }
            });
            clap_complete::generate(shell, &mut command, "matchline-adapter", &mut std::io::stdout());
            std::process::exit(0);
        }
        if options.dir.is_some() && !options.game().eq_ignore_ascii_case("mafia") {
            Self::command()
                .error(ErrorKind::ArgumentConflict, "--dir is for Mafia; give this bot as -- COMMAND")
                .exit();
        }
        let directory = options.dir.as_ref().and_then(|dir| dir.canonicalize().ok());
        if let (None, Some(name)) = (&options.name, directory.as_deref().and_then(Path::file_name)) {
            let misnamed =
                |error| Self::command().error(ErrorKind::InvalidValue, format!("{error}; give --name")).exit();
            options.name = Some(name.to_string_lossy().parse().unwrap_or_else(misnamed));
        }
        options
    }

    fn game(&self) -> &str {
        self.game.as_ref().map_or("", Name::as_str)
    }

    pub fn launch(&self) -> Launch {
        match self.dir.clone() {
            Some(path) => Launch::Directory { path, run_timeout: self.run_timeout.into() },
            None => {
                Launch::Program { path: self.command[0].clone(), arguments: self.command[1..].to_vec(), unset: &[] }
            }
        }
    }

    /// How many matches to play, if there is an end to them.
    pub fn games(&self) -> Option<u64> {
        self.games.or((!self.forever && self.tournament.is_none()).then_some(1))
    }

    pub fn play_command(&self) -> String {
        let mut words = vec![format!("@play {}", self.game())];
        words.extend(self.room.iter().map(|room| format!("room={room}")));
        words.extend(self.vs.iter().map(|house| format!("vs={house}")));
        words.extend(self.tournament.iter().map(|tournament| format!("tournament={tournament}")));
        words.extend(self.set.iter().cloned());
        words.join(" ")
    }
}

fn setting(text: &str) -> Result<String, &'static str> {
    let is_word = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_graphic());
    match text.split_once('=').map(|(key, value)| [key.trim(), value.trim()]) {
        Some(parts) if parts.iter().all(is_word) => Ok(parts.join("=")),
        _ => Err("write KEY=VALUE, with no spaces inside the value"),
    }
}

fn fingerprint(text: &str) -> Result<[u8; 32], &'static str> {
    hex::FromHex::from_hex(text.trim().replace(':', ""))
        .map_err(|_| "give the 64 hexadecimal digits that the server prints")
}
