//! `matchline play GAME --from-match`

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{bail, ensure};
use matchline_bot_process::{Launch, StopSignals, Transcript};

use super::match_source::MatchSource;
use super::output::stdout;
use crate::catalogue::built_in_or_folder;
use crate::games::{Game, Rules};
use crate::local::Reenactment;

const EXAMPLE: &str = "\
Example:
  matchline play pentago --from-match 12 --as ann --server 192.168.1.20 -- ./bot";
/// How long one run of a directory bot may take, with and without the clock.
const RUN_TIMEOUT: Duration = Duration::from_secs(5);
const UNTIMED_RUN_TIMEOUT: Duration = Duration::from_secs(86_400);

/// Put a local bot in one seat of a stored match, against the others' recorded replies
#[derive(clap::Parser)]
#[command(bin_name = "matchline play")]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// pentago, tankode, mafia, or a game's folder, such as ./connect-four
    #[arg(value_parser = built_in_or_folder)]
    game: &'static Game,
    /// The match's number
    #[arg(long, value_name = "MATCH")]
    from_match: u64,
    /// The player whose seat the bot takes
    #[arg(long = "as", value_name = "NAME")]
    player: String,
    /// Let the bot take any time, as under a debugger
    #[arg(long)]
    no_clock: bool,
    /// Print the bot's process id, and wait for Enter before its first line, so that a debugger can
    /// attach; implies --no-clock
    #[arg(long)]
    pause: bool,
    /// Log both directions and the bot's stderr; /dev/stderr shows them as they come
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// A Mafia directory bot, in place of a command
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    source: MatchSource,
    /// The bot, with its arguments
    #[arg(last = true, required_unless_present = "dir", value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// Whether the command line is `play` with `--from-match`. That form has none of a game's own
/// arguments, so it must be recognised before parsing.
pub fn is_asked_for(arguments: &[OsString]) -> bool {
    let is_play = arguments.get(1).is_some_and(|word| word == "play");
    let mut options = arguments.iter().take_while(|&word| word != "--");
    let is_from_match = |option: &OsString| {
        let option = option.to_string_lossy();
        option == "--from-match" || option.starts_with("--from-match=")
    };
    is_play && options.any(is_from_match)
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> anyhow::Result<()> {
    let (record, journal) = args.source.load(args.from_match).await?;
    ensure!(
        record.game == args.game.name,
        "match {} is of {:?}; give that game, or its folder",
        record.id,
        record.game
    );
    ensure!(
        args.game.has_turns(),
        "this game's engine cannot be run again on stored lines. To give a bot what the seat \
         read, pipe `matchline replay {} --seat NAME --input` into it",
        record.id
    );
    ensure!(
        args.dir.is_none() || args.game.tooling.directory_bots,
        "--dir is for Mafia; give this bot as -- COMMAND"
    );
    let has_clock = !args.no_clock && !args.pause;
    let launch = match args.dir {
        Some(path) => Launch::Directory {
            path,
            run_timeout: if has_clock {
                RUN_TIMEOUT
            } else {
                UNTIMED_RUN_TIMEOUT
            },
        },
        None => Launch::Program {
            path: args.command[0].clone(),
            arguments: args.command[1..].to_vec(),
            unset: &[],
        },
    };
    let reenactment = Reenactment {
        rules: &Rules::stored(args.game, record.settings.clone(), record.rules_version)?,
        record: &record,
        journal: &journal,
        seat: record.seat_of(&args.player)?,
        has_clock,
        waits_for_debugger: args.pause,
    };
    let transcript = args
        .transcript
        .as_deref()
        .map(Transcript::create)
        .transpose()?;
    let mut signals = StopSignals::new()?.with_hangup()?;
    tokio::select! {
        played = reenactment.play(&launch, transcript, stdout()) => played,
        () = signals.next() => bail!(super::exit::Interrupted),
    }
}
