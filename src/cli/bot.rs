//! `matchline bot`

use std::io::{Write, stdin, stdout};

use crate::games::{self, Game, Level, Random};
use crate::secret::fresh_seed;

/// Run a house bot on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline-adapter pentago -- matchline bot pentago --level random")]
pub struct Args {
    /// pentago, tankode or mafia
    #[arg(value_parser = games::find)]
    game: &'static Game,
    /// How well it plays
    #[arg(long, value_enum, ignore_case = true, default_value = "strong")]
    level: Level,
    /// Makes its play repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut bot = (args.game.house_bot)(args.level, Random::new(args.seed.unwrap_or_else(fresh_seed), "bot"));
    let mut output = stdout().lock();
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
