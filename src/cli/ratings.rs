//! `matchline ratings`

use std::io::Write;

use super::data::Data;
use super::output::{Sheet, cell_text, stdout};
use crate::report::{labelled, table};
use crate::store::Rung;

/// Show a game's ladder
///
/// Players are ranked by their rating less twice its uncertainty.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline ratings pentago")]
pub struct Args {
    /// pentago, tankode, mafia, or a game that the server has loaded from a folder
    game: String,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// A past season, as `matchline season list` numbers them
    #[arg(long, value_name = "N")]
    season: Option<u64>,
    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let reader = args.data.reader()?;
    let ladder = reader.ladder(&reader.game(&args.game)?, args.season, 0, u64::MAX)?;
    if args.csv {
        let mut sheet = Sheet::new([
            "rank",
            "name",
            "rating",
            "uncertainty",
            "played",
            "wins",
            "draws",
            "losses",
            "display_name",
        ])?;
        for rung in ladder {
            sheet.add(Rung {
                display_name: rung.display_name.as_deref().map(cell_text),
                ..rung
            })?;
        }
        return sheet.finish();
    }
    let rows = ladder.iter().map(|rung| {
        let counts =
            [rung.played, rung.wins, rung.draws, rung.losses].map(|count| count.to_string());
        [
            rung.rank.to_string(),
            labelled(&rung.name, rung.display_name.as_deref()),
            format!("{:.0} ± {:.0}", rung.rating, rung.uncertainty),
        ]
        .into_iter()
        .chain(counts)
        .collect()
    });
    let text = if args.json {
        serde_json::to_string(&ladder)?
    } else if ladder.is_empty() {
        "Nobody is rated in this season. A public match is rated when all its players are \
         registered."
            .into()
    } else {
        table(
            [
                "rank", "name", "rating", "played", "wins", "draws", "losses",
            ],
            rows,
        )
    };
    Ok(writeln!(stdout(), "{text}")?)
}
