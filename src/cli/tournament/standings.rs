//! `matchline tournament standings`

use matchline_protocol::Name;

use crate::access::Viewer;
use crate::cli::data::Data;
use crate::cli::output::{CsvOutput, OutputFormat, print};
use crate::cli::replies::describe_headline;
use crate::report::{labelled, table};
use crate::sheet::escape_formula;
use crate::tournament::{Format, Standing, Tournament};

const CSV_COLUMNS: [&str; 15] = [
    "rank",
    "name",
    "points",
    "played",
    "wins",
    "draws",
    "losses",
    "walkovers",
    "forfeits",
    "buchholz",
    "sonneborn_berger",
    "rounds_won",
    "withdrawn",
    "tied",
    "display_name",
];

struct TableColumn {
    heading: &'static str,
    cell: fn(&Standing) -> String,
}

pub fn run(data: &Data, name: &Name, format: OutputFormat) -> anyhow::Result<()> {
    let reader = data.reader()?;
    let tournament = reader.tournament(name)?;
    let display_names = reader.display_names(&Viewer::owner())?;
    let mut rows = tournament.standings();
    for row in &mut rows {
        row.display_name = display_names.of(&row.name).map(Into::into);
    }
    match format {
        OutputFormat::Json => print(serde_json::to_string(&rows)?),
        OutputFormat::Csv => print_csv(&tournament, rows),
        OutputFormat::Table => print_table(&tournament, &rows),
    }
}

fn print_csv(tournament: &Tournament, rows: Vec<Standing>) -> anyhow::Result<()> {
    let mut header = Vec::from(CSV_COLUMNS.map(String::from));
    header.extend(baseline_headings(tournament));
    let is_hosted = tournament.plan.hosted;
    header.extend(is_hosted.then(|| "fresh_deals".into()));
    let mut output = CsvOutput::new(header)?;
    for mut row in rows {
        // Each baseline gets one column, after the fixed ones.
        let baselines = std::mem::take(&mut row.baselines);
        let against_baselines: Vec<_> = baselines.iter().map(|score| score.points).collect();
        row.display_name = row.display_name.as_deref().map(escape_formula);
        let fresh_deals = Vec::from_iter(is_hosted.then_some(std::mem::take(&mut row.fresh_deals)));
        output.add((row, against_baselines, fresh_deals))?;
    }
    output.finish()
}

fn baseline_headings(tournament: &Tournament) -> impl Iterator<Item = String> {
    let baselines = &tournament.plan.baselines;
    baselines.iter().map(|name| format!("vs {name}"))
}

fn table_columns(format: Format) -> Vec<TableColumn> {
    let mut columns = Vec::new();
    let mut add =
        |heading, cell: fn(&Standing) -> String| columns.push(TableColumn { heading, cell });
    add("rank", |row| {
        let mark = if row.tied { "=" } else { "" };
        format!("{}{mark}", row.rank)
    });
    add("name", |row| {
        let mark = if row.withdrawn { " (withdrawn)" } else { "" };
        let deals = if row.fresh_deals {
            " (fresh deals)"
        } else {
            ""
        };
        labelled(&row.name, row.display_name.as_deref()) + mark + deals
    });
    add("points", |row| row.points.to_string());
    add("played", |row| row.played.to_string());
    add("wins", |row| row.wins.to_string());
    add("draws", |row| row.draws.to_string());
    add("losses", |row| row.losses.to_string());
    add("walkovers", |row| row.walkovers.to_string());
    add("forfeits", |row| row.forfeits.to_string());
    if format == Format::Knockout {
        add("rounds won", |row| row.rounds_won.to_string());
    }
    if format.is_swiss() {
        add("Buchholz", |row| to_thousandths(row.buchholz));
    }
    if !matches!(format, Format::Tables | Format::Gauntlet) {
        add("S-B", |row| to_thousandths(row.sonneborn_berger));
    }
    columns
}

fn print_table(tournament: &Tournament, rows: &[Standing]) -> anyhow::Result<()> {
    let columns = table_columns(tournament.plan.format);
    let headings = columns.iter().map(|column| column.heading.to_string());
    let header = headings.chain(baseline_headings(tournament));
    let cells = |row: &Standing| {
        let mut cells: Vec<_> = columns.iter().map(|column| (column.cell)(row)).collect();
        cells.extend(row.baselines.iter().map(|score| score.points.to_string()));
        cells
    };
    let headline = describe_headline(&tournament.headline());
    let standings = table(header, rows.iter().map(cells));
    print(format_args!("{headline}\n\n{standings}\n"))?;
    let ranking = tournament.ranking();
    print(format_args!("Ranked by {ranking}, then seed."))?;
    if rows.iter().any(|row| row.tied) {
        print("= marks entrants who are level on everything but the seed.")?;
    }
    if rows.iter().any(|row| row.fresh_deals) {
        print(
            "Fresh deals went to versions that were handed in after the others' deals were shown.",
        )?;
    }
    Ok(())
}

fn to_thousandths(value: f64) -> String {
    ((value * 1000.0).round() / 1000.0).to_string()
}
