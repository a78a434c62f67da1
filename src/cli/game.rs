//! `matchline game`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use matchline_bot_process::{Launch, StopSignals};

use super::output::{print, stdout};
use crate::games::{Manifest, Settings};
use crate::trial::{GameCheck, check_game};

/// The files of a new game, in which `my-game` stands for its name.
const TEMPLATE: [(&str, &str); 4] = [
    ("game.toml", include_str!("new_game/game.toml")),
    ("README.md", include_str!("new_game/README.md")),
    ("referee.py", include_str!("new_game/referee.py")),
    ("bot.py", include_str!("new_game/bot.py")),
];

/// Write and check a game of your own
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline game new stones\n  matchline game check stones")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a folder with a small working game, a bot and a README
    #[command(after_help = "Example:\n  matchline game new stones")]
    New {
        /// The folder to make; its last part is the game's name
        #[arg(value_name = "NAME")]
        folder: PathBuf,
    },
    /// Play a game with its house bots and with seats that misbehave, and name what its referee
    /// gets wrong
    ///
    /// The exit status is 1 if the game has a fault.
    #[command(after_help = "Example:\n  matchline game check stones --show")]
    Check(CheckArgs),
}

#[derive(clap::Args)]
struct CheckArgs {
    /// The game's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A setting for the trial matches, such as seats=4
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Print the conversation with the referee, for the first match and for one that fails
    #[arg(long)]
    show: bool,
    /// A bot for every seat, in place of the house bots
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(Args { action }: Args) -> anyhow::Result<()> {
    match action {
        Action::New { folder } => write_new(&folder),
        Action::Check(args) => check(args),
    }
}

fn write_new(folder: &Path) -> anyhow::Result<()> {
    let last_part = folder.file_name().unwrap_or_default();
    let name = last_part.to_string_lossy().to_ascii_lowercase();
    Manifest::check_name(&name)?;
    let shown = folder.display();
    ensure!(
        !folder.exists(),
        "{shown} exists already; choose another name, so that nothing is overwritten"
    );
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {shown}"))?;
    for (file, text) in TEMPLATE {
        let text = text.replace("my-game", &name);
        std::fs::write(folder.join(file), text)
            .with_context(|| format!("cannot write {file} in {shown}"))?;
    }
    let path = Path::new(".").join(folder);
    let path = path.display();
    print(format_args!(
        "Wrote {shown}. Its rules are in referee.py, and it needs python3. Next:\n  \
         matchline game check {path}\n  \
         matchline play {path} Ann house Bob house-random\n  \
         matchline serve --game {path}"
    ))
}

#[tokio::main(flavor = "current_thread")]
async fn check(args: CheckArgs) -> anyhow::Result<()> {
    let game = crate::catalogue::load(&args.folder)?;
    let bot = args
        .command
        .split_first()
        .map(|(path, arguments)| Launch::Program {
            path: path.clone(),
            arguments: arguments.to_vec(),
            unset: &[],
        });
    let check = GameCheck {
        bot,
        shows_conversation: args.show,
        report: stdout(),
    };
    let mut signals = StopSignals::new()?.with_hangup()?;
    let settings = Settings::parse(&args.set)?;
    let passed = tokio::select! {
        passed = check_game(game, settings, check) => passed?,
        () = signals.next() => bail!(super::exit::Interrupted),
    };
    ensure!(passed, "the check failed");
    Ok(())
}
