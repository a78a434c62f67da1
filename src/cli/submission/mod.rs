//! `matchline submission`

mod find;
mod get;
mod list;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use matchline_bot_process::bundle::{self, Packed, Recipe};
use matchline_protocol::{Name, printable};

use super::data::Data;
use super::exit::Reported;
use super::output::{OutputFormat, print};
use super::replies::unexpected_reply;
use crate::access::Viewer;
use crate::hosting::VersionStatus;
use crate::server::organiser::{Order, Reply};

const EXAMPLE: &str = "\
Example:
  matchline submission add pentago ann bots/ann -- python3 bot.py
  matchline submission list";
const ADD_EXAMPLE: &str = "\
Example:
  matchline submission add pentago ann bots/ann --build make -- ./bot";

/// Manage the bots that are handed in
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Hand in a bot for a player, who is registered if need be, and wait for the verdict
    #[command(after_help = ADD_EXAMPLE)]
    Add(AddArgs),
    /// Put an earlier version back in play, as a new one, and wait for the verdict
    #[command(after_help = "Example:\n  matchline submission restore pentago ann@2")]
    Restore {
        /// The game
        game: String,
        /// The player and the version
        #[arg(value_name = "NAME@VERSION")]
        which: String,
    },
    /// List every version; this needs no running server
    #[command(after_help = "Example:\n  matchline submission list --csv > versions.csv")]
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
        /// Print CSV
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// Write a version's files into a new folder; this needs no running server
    #[command(after_help = "Example:\n  matchline submission get pentago ann@2 ann-2")]
    Get {
        /// The game
        game: String,
        /// The player, and the version if it is not the latest
        #[arg(value_name = "NAME[@VERSION]")]
        which: String,
        /// A folder that does not exist yet, or is empty
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print the log of a version's build and trial; this needs no running server
    #[command(after_help = "Example:\n  matchline submission verdict pentago ann@2")]
    Verdict {
        /// The game
        game: String,
        /// The player, and the version if it is not the latest
        #[arg(value_name = "NAME[@VERSION]")]
        which: String,
    },
    /// List the languages that the connected workers have
    #[command(after_help = "Example:\n  matchline submission languages")]
    Languages,
    /// Print what a hosted bot wrote to stderr in a match; this needs no running server
    #[command(after_help = "Example:\n  matchline submission log ann 17")]
    Log {
        /// The player
        name: Name,
        /// The match's number
        #[arg(value_name = "MATCH")]
        id: u64,
    },
    /// Keep a bot off the ladder, out of challenges, and out of tournaments that have not started
    #[command(after_help = "Example:\n  matchline submission disable pentago ann")]
    Disable(BotArgs),
    /// Let a disabled bot play again
    #[command(after_help = "Example:\n  matchline submission enable pentago ann")]
    Enable(BotArgs),
}

#[derive(clap::Args)]
struct BotArgs {
    /// The game
    game: String,
    /// The player
    name: Name,
}

#[derive(clap::Args)]
struct AddArgs {
    #[command(flatten)]
    bot: BotArgs,
    /// The bot's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A line for sh that builds the bot in its folder
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// It is a yardstick: it plays on the ladder, but in a tournament only where you name it
    #[arg(long)]
    baseline: bool,
    /// The bot, with its arguments, as it runs in its folder [default: by its files' names]
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

pub fn run(Args { action, data }: Args) -> anyhow::Result<()> {
    match action {
        Action::Add(args) => add(args, &data),
        Action::Restore { game, which } => {
            let earlier = find::find_version(&data.reader()?, &game, &which)?;
            report_verdict(data.ask(Order::Restore(earlier.key()))?, &data)
        }
        Action::List { json, csv } => list::run(&data, OutputFormat::from_flags(json, csv)),
        Action::Get {
            game,
            which,
            folder,
        } => get::run(&data, &game, &which, &folder),
        Action::Verdict { game, which } => {
            let reader = data.reader()?;
            let version = find::find_version(&reader, &game, &which)?;
            let log = reader.version_log(&version.key(), &Viewer::owner())?;
            log.lines().map(printable).try_for_each(print)?;
            print(version.verdict_line().fields())
        }
        Action::Languages => data.order(Order::ListLanguages),
        Action::Log { name, id } => {
            let log = data.reader()?.bot_log(&name, id, &Viewer::owner())?;
            let log = log
                .with_context(|| format!("no log of {name}'s hosted bot in match {id} is kept"))?;
            log.lines().map(printable).try_for_each(print)
        }
        Action::Disable(BotArgs { game, name }) => data.order(Order::SetHostedBot {
            game,
            name,
            is_disabled: true,
        }),
        Action::Enable(BotArgs { game, name }) => data.order(Order::SetHostedBot {
            game,
            name,
            is_disabled: false,
        }),
    }
}

fn add(args: AddArgs, data: &Data) -> anyhow::Result<()> {
    let Reply::SizeLimits(limits) = data.ask(Order::GetSizeLimits)? else {
        return Err(unexpected_reply());
    };
    let recipe = Recipe {
        command: args.command,
        build: args.build.unwrap_or_default(),
    };
    let order = Order::Submit {
        game: args.bot.game,
        name: args.bot.name,
        is_baseline: args.baseline,
        upload: None,
    };
    let Packed { archive, omissions } = bundle::pack(&args.folder, &recipe, limits)?;
    for sentence in omissions {
        writeln!(std::io::stderr(), "{sentence}")?;
    }
    report_verdict(data.ask_with_archive(order, &archive)?, data)
}

fn report_verdict(stored: Reply, data: &Data) -> anyhow::Result<()> {
    let Reply::VersionStored(version) = stored else {
        return Err(unexpected_reply());
    };
    writeln!(
        std::io::stderr(),
        "Waiting for a slot to build it and give it a trial."
    )?;
    let Reply::Verdict(verdict) = data.ask(Order::AwaitVerdict(version.key()))? else {
        return Err(unexpected_reply());
    };
    for line in verdict.log.lines() {
        writeln!(std::io::stderr(), "{}", printable(line))?;
    }
    for notice in &verdict.notices.tournaments {
        writeln!(std::io::stderr(), "{}", notice.sentence())?;
    }
    for remark in &verdict.notices.remarks {
        writeln!(std::io::stderr(), "{remark}")?;
    }
    print(verdict.version.verdict_line().fields())?;
    ensure!(verdict.version.status == VersionStatus::Ready, Reported);
    Ok(())
}
