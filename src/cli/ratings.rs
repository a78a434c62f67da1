//! `matchline ratings`

use std::io::{Write, stdout};

use super::Data;
use crate::games::{self, Game};
use crate::report::table;

/// Show a game's ladder
///
/// Players are ranked by their rating less twice its uncertainty.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline ratings pentago")]
pub struct Args {
    /// pentago, tankode or mafia
    #[arg(value_parser = games::find)]
    game: &'static Game,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let ladder = args.data.reader()?.ladder(args.game.name, 0, u64::MAX)?;
    let rows = ladder.iter().map(|rung| {
        let counts = [rung.played, rung.wins, rung.draws, rung.losses].map(|count| count.to_string());
        [rung.rank.to_string(), rung.name.clone(), format!("{:.0} ± {:.0}", rung.rating, rung.uncertainty)]
            .into_iter()
            .chain(counts)
            .collect()
    });
    let text = match args.json {
        true => serde_json::to_string(&ladder)?,
        false if ladder.is_empty() => {
            "No rated match yet. A public match is rated when all its players are registered.".into()
        }
        false => table(["rank", "name", "rating", "played", "wins", "draws", "losses"], rows),
    };
    Ok(writeln!(stdout(), "{text}")?)
}
