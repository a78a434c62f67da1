//! `matchline tournament standings`

use crate::cli::output::{Sheet, cell_text, print};
use crate::cli::replies::describe_headline;
use crate::report::{labelled, table};
use crate::store::DisplayNames;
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

pub fn rows(tournament: &Tournament, display_names: &DisplayNames) -> Vec<Standing> {
    let with_display_name = |row: Standing| Standing {
        display_name: display_names.of(&row.name).map(Into::into),
        ..row
    };
    tournament
        .standings()
        .into_iter()
        .map(with_display_name)
        .collect()
}

pub fn print_csv(tournament: &Tournament, rows: Vec<Standing>) -> anyhow::Result<()> {
    let mut sheet = Sheet::new(
        CSV_COLUMNS
            .map(String::from)
            .into_iter()
            .chain(baseline_headings(tournament)),
    )?;
    for row in rows {
        let against_baselines: Vec<_> = row.baselines.iter().map(|score| score.points).collect();
        sheet.add((
            Standing {
                baselines: Vec::new(),
                display_name: row.display_name.as_deref().map(cell_text),
                ..row
            },
            against_baselines,
        ))?;
    }
    sheet.finish()
}

fn baseline_headings(tournament: &Tournament) -> impl Iterator<Item = String> {
    tournament
        .plan
        .baselines
        .iter()
        .map(|name| format!("vs {name}"))
}

pub fn print_table(tournament: &Tournament, rows: &[Standing]) -> anyhow::Result<()> {
    type Column = (&'static str, fn(&Standing) -> String);
    let format = tournament.plan.format;
    let mut columns: Vec<Column> = vec![
        ("rank", |row| {
            format!("{}{}", row.rank, if row.tied { "=" } else { "" })
        }),
        ("name", |row| {
            format!(
                "{}{}",
                labelled(&row.name, row.display_name.as_deref()),
                if row.withdrawn { " (withdrawn)" } else { "" }
            )
        }),
        ("points", |row| row.points.to_string()),
        ("played", |row| row.played.to_string()),
        ("wins", |row| row.wins.to_string()),
        ("draws", |row| row.draws.to_string()),
        ("losses", |row| row.losses.to_string()),
        ("walkovers", |row| row.walkovers.to_string()),
        ("forfeits", |row| row.forfeits.to_string()),
    ];
    if format == Format::Knockout {
        columns.push(("rounds won", |row| row.rounds_won.to_string()));
    }
    if format == Format::Swiss {
        columns.push(("Buchholz", |row| to_thousandths(row.buchholz)));
    }
    if !matches!(format, Format::Tables | Format::Gauntlet) {
        columns.push(("S-B", |row| to_thousandths(row.sonneborn_berger)));
    }
    let header = columns
        .iter()
        .map(|(heading, _)| heading.to_string())
        .chain(baseline_headings(tournament));
    let cells = |row: &Standing| {
        let against_baselines = row.baselines.iter().map(|score| score.points.to_string());
        columns
            .iter()
            .map(|(_, cell)| cell(row))
            .chain(against_baselines)
            .collect()
    };
    print(format_args!(
        "{}\n\n{}\n",
        describe_headline(&tournament.headline()),
        table(header, rows.iter().map(cells))
    ))?;
    print(format_args!(
        "Ranked by {}, then seed.",
        tournament.ranking()
    ))?;
    if rows.iter().any(|row| row.tied) {
        print("= marks entrants who are level on everything but the seed.")?;
    }
    Ok(())
}

fn to_thousandths(value: f64) -> String {
    ((value * 1000.0).round() / 1000.0).to_string()
}
