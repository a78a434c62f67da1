//! `matchline check`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{bail, ensure};
use matchline_adapter::{Launch, StopSignals};
use matchline_protocol::Name;

use crate::games::{self, Game, Settings};

/// Take a bot through a game's protocol, and name what it gets wrong
///
/// The exit status is 1 if the bot has a fault.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  matchline check pentago -- python3 bot.py\n  matchline check mafia --dir players/bob"
)]
pub struct Args {
    /// pentago, tankode or mafia
    #[arg(value_parser = games::find)]
    game: &'static Game,
    /// A setting for the trial matches, such as time=5000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Check a Mafia directory bot, in place of a command
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    dir: Option<PathBuf>,
    /// How long one run of a directory bot may take
    #[arg(long, value_name = "TIME", default_value = "5s")]
    run_timeout: humantime::Duration,
    /// The bot, with its arguments
    #[arg(trailing_var_arg = true, required_unless_present = "dir", value_name = "COMMAND")]
    command: Vec<OsString>,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> anyhow::Result<()> {
    let folder = args.dir.as_ref().and_then(|dir| Some(dir.canonicalize().ok()?.file_name()?.to_owned()));
    let name = Name::resembling(&folder.unwrap_or("bot".into()).to_string_lossy(), 1);
    let launch = match args.dir {
        Some(path) => Launch::Directory { path, run_timeout: args.run_timeout.into() },
        // That variable would hide a missing flush here, and not on another machine.
        None => Launch::Program {
            path: args.command[0].clone(),
            arguments: args.command[1..].to_vec(),
            unset: &["PYTHONUNBUFFERED"],
        },
    };
    ensure!(
        args.game.workshop.directory_bots || !args.command.is_empty(),
        "--dir is for Mafia; give this bot as -- COMMAND"
    );
    if let Some(objection) = args.game.objection_to(name.as_str()) {
        bail!(objection);
    }
    let (settings, mut signals) = (Settings::parse(&args.set)?, StopSignals::new()?.with_hangup()?);
    tokio::select! {
        passed = crate::local::check(args.game, &launch, name, &settings, std::io::stdout()) => {
            if passed? { Ok(()) } else { bail!("the check failed") }
        }
        () = signals.next() => bail!(super::Interrupted),
    }
}
