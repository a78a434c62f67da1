//! `matchline check`

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{bail, ensure};
use matchline_bot_process::{Launch, StopSignals};
use matchline_protocol::{Name, parse_positive_duration};

use super::exit::Interrupted;
use super::output::{print, stdout};
use crate::catalogue::built_in_or_folder;
use crate::games::{Game, Settings};
use crate::hosting::TRIAL_TIME;
use crate::local::renaming_notice;
use crate::runner::Freezes;
use crate::trial::{BotUnderTest, check};
use crate::uptime::Uptime;

const EXAMPLES: &str = "\
Examples:
  matchline check pentago -- python3 bot.py
  matchline check mafia --dir players/bob";

/// Take a bot through a game's protocol, and name what it gets wrong
///
/// The exit status is 1 if the bot has a fault.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// pentago, tankode, mafia, or a game's folder, such as ./connect-four
    #[arg(value_parser = built_in_or_folder)]
    game: &'static Game,
    /// A setting for the trial matches, such as time=5000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Check a Mafia directory bot, in place of a command
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    dir: Option<PathBuf>,
    /// How long one run of a directory bot may take
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_positive_duration)]
    run_timeout: Duration,
    /// Stop the matches after this long, and wait no longer for one reply [default: 1m]
    #[arg(long, value_name = "TIME", value_parser = parse_positive_duration)]
    trial_time: Option<Duration>,
    /// The bot, with its arguments
    #[arg(
        trailing_var_arg = true,
        required_unless_present = "dir",
        value_name = "COMMAND"
    )]
    command: Vec<OsString>,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> anyhow::Result<()> {
    let directory_name = args.dir.as_deref().and_then(name_of_directory);
    let wanted = directory_name.unwrap_or_else(|| "bot".into());
    let name = Name::resembling(&wanted, 1);
    if let Some(notice) = renaming_notice(&wanted, &name) {
        print(format_args!("Note: {notice}"))?;
    }
    let launch = match args.dir {
        Some(path) => Launch::Directory {
            path,
            run_timeout: args.run_timeout,
        },
        // `PYTHONUNBUFFERED` would hide a missing flush that shows on another machine.
        None => Launch::Program {
            path: args.command[0].clone(),
            arguments: args.command[1..].to_vec(),
            unset: &["PYTHONUNBUFFERED"],
        },
    };
    ensure!(
        args.game.tooling.directory_bots || !args.command.is_empty(),
        "--dir is for Mafia; give this bot as -- COMMAND"
    );
    if let Some(objection) = args.game.objection_to(name.as_str()) {
        bail!(objection);
    }
    let settings = Settings::parse(&args.set)?;
    let mut signals = StopSignals::new()?.with_hangup()?;
    let bot = BotUnderTest {
        launch,
        name,
        trial_time: args.trial_time.unwrap_or(TRIAL_TIME),
        meets_house: args.game.source.has_house(),
        uptime: Uptime::start()?,
        worker_freezes: Arc::new(|_| Freezes::default()),
    };
    let finding = tokio::select! {
        finding = check(args.game, &bot, &settings, stdout()) => finding?,
        () = signals.next() => bail!(Interrupted),
    };
    if let Some(finding) = finding {
        print(finding)?;
        bail!("the check failed");
    }
    Ok(())
}

fn name_of_directory(path: &Path) -> Option<String> {
    let path = path.canonicalize().ok()?;
    Some(path.file_name()?.to_string_lossy().into_owned())
}
