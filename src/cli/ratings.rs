//! `matchline ratings`

use super::data::Data;
use super::output::{CsvOutput, OutputFormat, print};
use crate::access::Viewer;
use crate::report::{labelled, table};
use crate::sheet::escape_formula;
use crate::store::LadderRow;

const TABLE_COLUMNS: [&str; 7] = [
    "rank", "name", "rating", "played", "wins", "draws", "losses",
];
const CSV_COLUMNS: [&str; 9] = [
    "rank",
    "name",
    "rating",
    "uncertainty",
    "played",
    "wins",
    "draws",
    "losses",
    "display_name",
];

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
    let ladder = reader.ladder(
        &Viewer::owner(),
        &reader.game(&args.game)?,
        args.season,
        0,
        u64::MAX,
    )?;
    match OutputFormat::from_flags(args.json, args.csv) {
        OutputFormat::Json => print(serde_json::to_string(&ladder)?),
        OutputFormat::Csv => print_csv(ladder),
        OutputFormat::Table if let (true, Some(season)) = (ladder.is_empty(), args.season) => {
            print(format_args!("Nobody is rated in season {season}."))
        }
        OutputFormat::Table if ladder.is_empty() => print(
            "Nobody is rated in this season. A public match is rated when all its players are \
             registered.",
        ),
        OutputFormat::Table => print(table(TABLE_COLUMNS, ladder.iter().map(table_row))),
    }
}

fn print_csv(ladder: Vec<LadderRow>) -> anyhow::Result<()> {
    let mut output = CsvOutput::new(CSV_COLUMNS)?;
    for mut row in ladder {
        row.display_name = row.display_name.as_deref().map(escape_formula);
        output.add(row)?;
    }
    output.finish()
}

fn table_row(row: &LadderRow) -> Vec<String> {
    vec![
        row.rank.to_string(),
        labelled(&row.name, row.display_name.as_deref()),
        format!("{:.0} ± {:.0}", row.rating, row.uncertainty),
        row.played.to_string(),
        row.wins.to_string(),
        row.draws.to_string(),
        row.losses.to_string(),
    ]
}
