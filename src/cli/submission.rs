//! `matchline submission`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use matchline_bot_process::bundle::{self, Recipe};
use matchline_protocol::{Name, printable};

use super::data::Data;
use super::exit::Reported;
use super::output::{Sheet, cell_text, print};
use super::replies::unexpected_reply;
use crate::hosting::VersionStatus;
use crate::report::table;
use crate::server::organiser::{Order, Reply};
use crate::store::VersionSummary;

const CSV_COLUMNS: [&str; 13] = [
    "game",
    "name",
    "version",
    "sha256",
    "status",
    "submitted",
    "in_play",
    "disabled",
    "baseline",
    "wins",
    "draws",
    "losses",
    "display_name",
];

/// Manage the bots that are handed in
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matchline submission add pentago ann bots/ann -- python3 bot.py\n  matchline submission list"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Hand in a bot for a player, who is registered if need be, and wait for the verdict
    #[command(
        after_help = "Example:\n  matchline submission add pentago ann bots/ann --build make -- ./bot"
    )]
    Add(Add),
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
    Disable(Which),
    /// Let a disabled bot play again
    #[command(after_help = "Example:\n  matchline submission enable pentago ann")]
    Enable(Which),
}

#[derive(clap::Args)]
struct Which {
    /// The game
    game: String,
    /// The player
    name: Name,
}

#[derive(clap::Args)]
struct Add {
    #[command(flatten)]
    which: Which,
    /// The bot's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A line for sh that builds the bot in its folder
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// It is a yardstick: it plays on the ladder, but in a tournament only where you name it
    #[arg(long)]
    baseline: bool,
    /// The bot, with its arguments, as it runs in its folder; a Mafia directory bot has none
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

pub fn run(Args { action, data }: Args) -> anyhow::Result<()> {
    match action {
        Action::Add(args) => add(args, &data),
        Action::List { json, csv } => list(data.reader()?.versions(None)?, json, csv),
        Action::Get {
            game,
            which,
            folder,
        } => get(&data, &game, &which, &folder),
        Action::Log { name, id } => {
            let log = data.reader()?.bot_log(&name, id)?;
            let log = log
                .with_context(|| format!("no log of {name}'s hosted bot in match {id} is kept"))?;
            log.lines().map(printable).try_for_each(print)
        }
        Action::Disable(Which { game, name }) => data.order(Order::SetHostedBot {
            game,
            name,
            is_disabled: true,
        }),
        Action::Enable(Which { game, name }) => data.order(Order::SetHostedBot {
            game,
            name,
            is_disabled: false,
        }),
    }
}

fn add(
    Add {
        which: Which { game, name },
        folder,
        build,
        baseline,
        command,
    }: Add,
    data: &Data,
) -> anyhow::Result<()> {
    let Reply::SizeLimits(limits) = data.ask(Order::GetSizeLimits)? else {
        return Err(unexpected_reply());
    };
    let recipe = Recipe {
        command,
        build: build.unwrap_or_default(),
    };
    let archive = bundle::pack(&folder, &recipe, limits)?;
    let order = Order::Submit {
        game,
        name,
        is_baseline: baseline,
        archive,
    };
    writeln!(
        std::io::stderr(),
        "Waiting for a slot to build it and give it a trial."
    )?;
    let Reply::Submitted(verdict) = data.ask(order)? else {
        return Err(unexpected_reply());
    };
    for line in verdict.log.lines() {
        writeln!(std::io::stderr(), "{}", printable(line))?;
    }
    print(verdict.version.verdict_line().fields())?;
    ensure!(verdict.version.status == VersionStatus::Ready, Reported);
    Ok(())
}

fn list(versions: Vec<VersionSummary>, json: bool, csv: bool) -> anyhow::Result<()> {
    if json {
        return print(serde_json::to_string(&versions)?);
    }
    if csv {
        let mut sheet = Sheet::new(CSV_COLUMNS)?;
        for version in versions {
            sheet.add(VersionSummary {
                display_name: version.display_name.as_deref().map(cell_text),
                ..version
            })?;
        }
        return sheet.finish();
    }
    let row = |it: &VersionSummary| {
        let marks = [
            (true, it.status.word()),
            (it.in_play, "in play"),
            (it.disabled, "disabled"),
            (it.baseline, "baseline"),
        ];
        let marks: Vec<_> = marks
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, mark)| *mark)
            .collect();
        let results = format!("{}-{}-{}", it.wins, it.draws, it.losses);
        let version = format!("{}@{}", it.name, it.version);
        vec![
            it.game.clone(),
            version,
            marks.join(", "),
            it.submitted.clone(),
            it.sha256[..12].into(),
            results,
        ]
    };
    print(table(
        [
            "game",
            "version",
            "status",
            "submitted",
            "sha256",
            "won-drew-lost",
        ],
        versions.iter().map(row),
    ))
}

fn get(data: &Data, game: &str, which: &str, folder: &Path) -> anyhow::Result<()> {
    let reader = data.reader()?;
    let game = reader.game(game)?;
    let (name, number) = which
        .split_once('@')
        .map_or((which, None), |(name, number)| (name, Some(number)));
    let number: Option<u32> = number
        .map(str::parse)
        .transpose()
        .context("write the version as a number, as in ann@2")?;
    let versions = reader.versions(Some(&name.parse()?))?;
    let version = versions
        .iter()
        .rfind(|it| it.game == game && number.is_none_or(|number| number == it.version));
    let version = version.with_context(|| {
        format!("there is no {which} in {game}; `matchline submission list` shows all")
    })?;
    let shown = folder.display();
    let is_free = !folder.exists()
        || folder
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none());
    ensure!(
        is_free,
        "{shown} exists already; choose another folder, so that nothing is overwritten"
    );
    let write = || {
        let folder = std::path::absolute(folder)?;
        let parent = folder.parent().unwrap_or(&folder);
        std::fs::create_dir_all(parent)?;
        let draft = tempfile::tempdir_in(parent)?;
        let recipe = bundle::unpack(&reader.bundle(&version.sha256)?[..], draft.path())?;
        std::fs::rename(draft.path().join(bundle::FILES), &folder)?;
        anyhow::Ok(recipe)
    };
    let Recipe { command, build } = write().with_context(|| format!("cannot write {shown}"))?;
    let VersionSummary {
        name,
        version,
        status,
        ..
    } = version;
    print(format_args!(
        "Wrote {name}@{version} ({}) to {shown}.\nbuild: {build:?}\ncommand: {command:?}",
        status.word()
    ))
}
