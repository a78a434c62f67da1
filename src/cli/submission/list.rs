//! `matchline submission list`

use crate::access::Viewer;
use crate::cli::data::Data;
use crate::cli::output::{CsvOutput, OutputFormat, print};
use crate::report::table;
use crate::sheet::escape_formula;
use crate::store::VersionSummary;

const TABLE_COLUMNS: [&str; 6] = [
    "game",
    "version",
    "status",
    "submitted",
    "sha256",
    "won-drew-lost",
];
const CSV_COLUMNS: [&str; 14] = [
    "game",
    "name",
    "version",
    "sha256",
    "status",
    "submitted",
    "in_play",
    "disabled",
    "baseline",
    "wins",
    "draws",
    "losses",
    "display_name",
    "discarded",
];

pub fn run(data: &Data, format: OutputFormat) -> anyhow::Result<()> {
    let versions = data.reader()?.versions(None, &Viewer::owner())?;
    match format {
        OutputFormat::Json => print(serde_json::to_string(&versions)?),
        OutputFormat::Csv => print_csv(versions),
        OutputFormat::Table => print(table(TABLE_COLUMNS, versions.iter().map(table_row))),
    }
}

fn print_csv(versions: Vec<VersionSummary>) -> anyhow::Result<()> {
    let mut output = CsvOutput::new(CSV_COLUMNS)?;
    for mut version in versions {
        version.display_name = version.display_name.as_deref().map(escape_formula);
        output.add(version)?;
    }
    output.finish()
}

fn table_row(version: &VersionSummary) -> Vec<String> {
    let mut status = vec![version.status.word()];
    if version.in_play {
        status.push("in play");
    }
    if version.disabled {
        status.push("disabled");
    }
    if version.discarded {
        status.push("files deleted");
    }
    if version.baseline {
        status.push("baseline");
    }
    vec![
        version.game.clone(),
        format!("{}@{}", version.name, version.version),
        status.join(", "),
        version.submitted.clone(),
        version.sha256[..12].into(),
        format!("{}-{}-{}", version.wins, version.draws, version.losses),
    ]
}
