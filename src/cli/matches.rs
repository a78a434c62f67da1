//! `matchline matches`

use std::io::Write;

use matchline_protocol::Name;

use super::data::Data;
use super::output::{Sheet, cell_text, stdout};
use crate::report::{local_time, table};
use crate::runner::Record;
use crate::store::{DisplayNames, FilterOptions};

const TABLE_ROWS: u64 = 40;
const CSV_COLUMNS: [&str; 17] = [
    "match",
    "started",
    "game",
    "venue",
    "tournament",
    "rated",
    "void",
    "reason",
    "seat",
    "player",
    "result",
    "rank",
    "role",
    "fault",
    "used_ms",
    "version",
    "display_name",
];

/// List stored matches, the newest first
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matchline matches --player ann --result loss --since 2027-03-01"
)]
pub struct Args {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Print CSV, with a row for each seat
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    filter: FilterOptions,
    /// At most this many [default: 40, or all with --json or --csv]
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let reader = args.data.reader()?;
    let mut output = std::io::BufWriter::new(stdout());
    let filter = args.filter.resolve(&reader)?;
    if !args.json && !args.csv {
        let mut rows = Vec::new();
        reader.for_each_match(&filter, args.limit.unwrap_or(TABLE_ROWS), |record| {
            rows.push(row(record));
            Ok(())
        })?;
        let is_cut_short = args.limit.is_none() && rows.len() as u64 == TABLE_ROWS;
        writeln!(
            output,
            "{}",
            table(
                ["match", "started", "game", "where", "reason", "players"],
                rows
            )
        )?;
        if is_cut_short {
            writeln!(output, "(the newest {TABLE_ROWS}; --limit N shows more)")?;
        }
        return Ok(output.flush()?);
    }
    let limit = args.limit.unwrap_or(u64::MAX);
    if args.csv {
        let display_names = reader.display_names()?;
        let mut sheet = Sheet::new(CSV_COLUMNS)?;
        reader.for_each_match(&filter, limit, |record| {
            add_seats(&mut sheet, record, &display_names)
        })?;
        return sheet.finish();
    }
    reader.for_each_match(&filter, limit, |record| {
        Ok(writeln!(output, "{}", serde_json::json!(record.summary()))?)
    })?;
    Ok(output.flush()?)
}

fn add_seats(
    sheet: &mut Sheet,
    record: &Record,
    display_names: &DisplayNames,
) -> anyhow::Result<()> {
    let Record {
        id,
        game,
        venue,
        tournament,
        rated,
        void,
        outcome,
        ..
    } = record;
    let of_match = (
        id,
        record.started().to_string(),
        game,
        venue,
        tournament,
        rated,
        void,
        cell_text(&outcome.reason),
    );
    for (seat, (player, placing)) in record.players.iter().zip(&outcome.placings).enumerate() {
        let role = placing.role.as_deref().map(cell_text);
        sheet.add((
            &of_match,
            seat,
            player,
            placing.result,
            placing.rank,
            role,
            placing.fault,
            record.used_ms.get(seat),
            record.version_at(seat),
            display_names.of(player).map(cell_text),
        ))?;
    }
    Ok(())
}

fn row(record: &Record) -> Vec<String> {
    let player = |(seat, name): (usize, &Name)| {
        let version = record
            .version_at(seat)
            .map(|number| format!("@{number}"))
            .unwrap_or_default();
        let placing = &record.outcome.placings[seat];
        let fault = placing
            .fault
            .map(|fault| format!(", {}", fault.word()))
            .unwrap_or_default();
        format!("{name}{version} ({}{fault})", placing.result.word())
    };
    let place = record.tournament.as_ref().map_or_else(
        || format!("{:?}", record.venue).to_lowercase(),
        Name::to_string,
    );
    let standing = if record.void {
        ", void"
    } else if record.rated {
        ", rated"
    } else {
        ""
    };
    vec![
        record.id.to_string(),
        local_time(record.started_ms),
        record.game.clone(),
        place + standing,
        record.outcome.reason.clone(),
        record
            .players
            .iter()
            .enumerate()
            .map(player)
            .collect::<Vec<_>>()
            .join(", "),
    ]
}
