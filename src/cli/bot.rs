//! `matchline bot`

use std::io::{Write, stdin};

use anyhow::{Context, bail, ensure};
use matchline_bot_process::SEED_VARIABLE;

use super::output::stdout;
use crate::catalogue::built_in_or_folder;
use crate::games::{FolderCommand, Game, HouseBot, HousePlayer, Level, Random};
use crate::secret::fresh_seed;

/// Run a house bot on stdin and stdout
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matchline-adapter pentago -- matchline bot pentago --level random"
)]
pub struct Args {
    /// pentago, tankode, mafia, or a game's folder, such as ./connect-four
    #[arg(value_parser = built_in_or_folder)]
    game: &'static Game,
    /// How well it plays
    #[arg(long, value_enum, ignore_case = true, default_value = "strong")]
    level: Level,
    /// Makes its play repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let random = Random::new(args.seed.unwrap_or_else(fresh_seed), "bot");
    match args.game.source.house(args.level, random) {
        Some(HousePlayer::Bot(bot)) => play_on_stdio(bot),
        Some(HousePlayer::Command(command)) => run_command(command),
        None => bail!(
            "{} has no house bot; name one as `house` in its game.toml",
            args.game.name
        ),
    }
}

fn run_command(house: FolderCommand) -> anyhow::Result<()> {
    let mut command = matchline_bot_process::command_in_folder(&house.folder, &house.words)?;
    let program = &house.words[0];
    let status = command
        .envs(house.seed.map(|seed| (SEED_VARIABLE, seed.to_string())))
        .status()
        .with_context(|| format!("cannot start the house bot {program}; check its game.toml"))?;
    ensure!(status.success(), "the house bot ended with {status}");
    Ok(())
}

fn play_on_stdio(mut bot: Box<dyn HouseBot>) -> anyhow::Result<()> {
    let mut output = stdout();
    if bot.speaks_first() {
        writeln!(output, "{}", bot.answer())?;
    }
    for line in stdin().lines() {
        if bot.hear(line?.trim().trim_start_matches('\u{feff}')) {
            output.write_all((bot.answer() + "\n").as_bytes())?;
        }
    }
    Ok(())
}
