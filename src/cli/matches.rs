//! `matchline matches`

use std::io::{Write, stdout};

use matchline_protocol::Name;

use super::Data;
use crate::games::{self, Game};
use crate::report::table;
use crate::runner::Record;
use crate::store::Filter;

const PAGE: u64 = 1000;
const TABLE_ROWS: u64 = 40;

/// List stored matches, the newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline matches --player ann --limit 5")]
pub struct Args {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Only this game's
    #[arg(long, value_parser = games::find)]
    game: Option<&'static Game>,
    /// Only this registered player's
    #[arg(long, value_name = "NAME")]
    player: Option<Name>,
    /// Only this tournament's
    #[arg(long, value_name = "NAME")]
    tournament: Option<Name>,
    /// At most this many [default: 40, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (reader, mut output) = (args.data.reader()?, std::io::BufWriter::new(stdout()));
    let mut filter = Filter {
        game: args.game.map(|game| game.name),
        player: args.player,
        tournament: args.tournament,
        before: None,
    };
    if !args.json {
        let records = reader.matches(&filter, args.limit.unwrap_or(TABLE_ROWS))?;
        writeln!(
            output,
            "{}",
            table(["match", "started", "game", "where", "reason", "players"], records.iter().map(row))
        )?;
        if args.limit.is_none() && records.len() as u64 == TABLE_ROWS {
            writeln!(output, "(the newest {TABLE_ROWS}; --limit N shows more)")?;
        }
        return Ok(output.flush()?);
    }
    let mut left = args.limit.unwrap_or(u64::MAX);
    while let page @ [.., last] = &reader.matches(&filter, left.min(PAGE))?[..] {
        page.iter().try_for_each(|record| writeln!(output, "{}", record.to_json()))?;
        (left, filter.before) = (left - page.len() as u64, Some(last.id));
    }
    Ok(output.flush()?)
}

fn row(record: &Record) -> Vec<String> {
    let seats = record.players.iter().zip(&record.outcome.placings);
    let place =
        record.tournament.as_ref().map_or_else(|| format!("{:?}", record.venue).to_lowercase(), Name::to_string);
    vec![
        record.id.to_string(),
        record.started().to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T").to_string(),
        record.game.clone(),
        place
            + if record.void {
                ", void"
            } else if record.rated {
                ", rated"
            } else {
                ""
            },
        record.outcome.reason.clone(),
        seats.map(|(name, placing)| format!("{name} ({})", placing.result.word())).collect::<Vec<_>>().join(", "),
    ]
}
