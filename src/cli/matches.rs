//! `matchline matches`

use std::io::{BufWriter, Write};

use super::data::Data;
use super::output::{CsvOutput, OutputFormat, stdout};
use crate::access::Viewer;
use crate::report::{list, local_time, table};
use crate::runner::Record;
use crate::sheet::escape_formula;
use crate::store::{DisplayNames, Filter, FilterOptions, Reader};

const TABLE_ROWS: u64 = 40;
const TABLE_COLUMNS: [&str; 6] = ["match", "started", "game", "where", "reason", "players"];
const CSV_COLUMNS: [&str; 18] = [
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
    "score",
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
    let filter = args.filter.resolve(&reader)?;
    filter.check_player(&reader)?;
    match OutputFormat::from_flags(args.json, args.csv) {
        OutputFormat::Table => print_table(&reader, &filter, args.limit),
        OutputFormat::Csv => print_csv(&reader, &filter, args.limit),
        OutputFormat::Json => print_json(&reader, &filter, args.limit),
    }
}

fn print_table(reader: &Reader, filter: &Filter, limit: Option<u64>) -> anyhow::Result<()> {
    let mut rows = Vec::new();
    reader.for_each_match(
        filter,
        &Viewer::owner(),
        limit.unwrap_or(TABLE_ROWS),
        |record| {
            rows.push(table_row(record));
            Ok(())
        },
    )?;
    let is_cut_short = limit.is_none() && rows.len() as u64 == TABLE_ROWS;
    let mut output = BufWriter::new(stdout());
    writeln!(output, "{}", table(TABLE_COLUMNS, rows))?;
    if is_cut_short {
        writeln!(output, "(the newest {TABLE_ROWS}; --limit N shows more)")?;
    }
    Ok(output.flush()?)
}

fn print_csv(reader: &Reader, filter: &Filter, limit: Option<u64>) -> anyhow::Result<()> {
    let display_names = reader.display_names(&Viewer::owner())?;
    let mut output = CsvOutput::new(CSV_COLUMNS)?;
    reader.for_each_match(
        filter,
        &Viewer::owner(),
        limit.unwrap_or(u64::MAX),
        |record| add_seats(&mut output, record, &display_names),
    )?;
    output.finish()
}

fn print_json(reader: &Reader, filter: &Filter, limit: Option<u64>) -> anyhow::Result<()> {
    let mut output = BufWriter::new(stdout());
    reader.for_each_match(
        filter,
        &Viewer::owner(),
        limit.unwrap_or(u64::MAX),
        |record| Ok(writeln!(output, "{}", serde_json::json!(record.summary()))?),
    )?;
    Ok(output.flush()?)
}

/// Adds a row for each seat, in the order of [`CSV_COLUMNS`].
fn add_seats(
    output: &mut CsvOutput,
    record: &Record,
    display_names: &DisplayNames,
) -> anyhow::Result<()> {
    let outcome = &record.outcome;
    let of_match = (
        record.id,
        record.started().to_string(),
        &record.game,
        &record.venue,
        &record.tournament,
        record.rated,
        record.void,
        escape_formula(&outcome.reason),
    );
    for (seat, (player, placing)) in record.players.iter().zip(&outcome.placings).enumerate() {
        let role = placing.role.as_deref().map(escape_formula);
        output.add((
            &of_match,
            seat,
            player,
            placing.result,
            placing.rank,
            role,
            placing.fault,
            record.used_ms.get(seat),
            record.version_at(seat),
            display_names.of(player).map(escape_formula),
            &placing.score,
        ))?;
    }
    Ok(())
}

fn table_row(record: &Record) -> Vec<String> {
    let place = match &record.tournament {
        Some(tournament) => tournament.to_string(),
        None => format!("{:?}", record.venue).to_lowercase(),
    };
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
        list((0..record.players.len()).map(|seat| describe_seat(record, seat))),
    ]
}

/// Such as `ann@2 (loss, timeout)`.
fn describe_seat(record: &Record, seat: usize) -> String {
    let name = &record.players[seat];
    let version = match record.version_at(seat) {
        Some(number) => format!("@{number}"),
        None => String::new(),
    };
    let placing = &record.outcome.placings[seat];
    let result = placing.result.word();
    match placing.fault {
        Some(fault) => format!("{name}{version} ({result}, {})", fault.word()),
        None => format!("{name}{version} ({result})"),
    }
}
