//! `matchline player import` and `matchline player list`

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use matchline_protocol::printable;

use super::data::Data;
use super::output::{CsvOutput, OutputFormat, print, stdout};
use super::replies::unexpected_reply;
use crate::access::Viewer;
use crate::class::{self, ImportOptions, ImportReport, ListedPerson, ListedPlayer, MOST_BYTES};
use crate::report::{labelled, list as listed, table};
use crate::server::organiser::{Order, Reply};
use crate::sheet::{BYTE_ORDER_MARK, Sheet, escape_formula};

/// How every file of tokens begins.
const FIRST_TOKEN_COLUMNS: [&str; 3] = ["name", "display name", "token"];

#[derive(clap::Args)]
pub struct ImportArgs {
    /// The class list
    file: PathBuf,
    /// Add the new players' tokens and links to this file, in place of printing them
    #[arg(long, value_name = "OUT.csv")]
    tokens: Option<PathBuf>,
    #[command(flatten)]
    options: ImportOptions,
}

/// A file that takes more rows, and keeps its earlier ones.
struct TokenFile {
    file: File,
    /// `None` if it is empty.
    headings: Option<Vec<String>>,
}

pub fn import(
    ImportArgs {
        file,
        tokens,
        options,
    }: ImportArgs,
    data: &Data,
) -> anyhow::Result<()> {
    let refusal = || format!("nothing is imported from {}", file.display());
    let list = BASE64_STANDARD.encode(read_list(&file).with_context(refusal)?);
    let is_dry_run = options.dry_run;
    // Tokens are shown only once, so their file must be known to work first.
    let open = |path: &PathBuf| {
        TokenFile::open(path).with_context(|| format!("cannot keep tokens in {}", path.display()))
    };
    let token_file = tokens
        .as_ref()
        .filter(|_| !is_dry_run)
        .map(open)
        .transpose()?;
    let reply = data.ask(Order::ImportClass { list, options });
    let Reply::ClassImported { mut report, .. } = reply.with_context(refusal)? else {
        return Err(unexpected_reply());
    };
    let sheet = std::mem::take(&mut report.tokens);
    let place = match &tokens {
        Some(path) if !sheet.rows.is_empty() => {
            format!(", with their tokens in {}", path.display())
        }
        _ => String::new(),
    };
    let written = match token_file {
        _ if is_dry_run => print(placement_table(&report)),
        Some(file) => file.append(sheet),
        None => write!(stdout(), "{}{}", sheet.csv_heading(), sheet.csv_rows()).map_err(Into::into),
    };
    written.context(
        "the accounts are made, but their tokens could not be written; `matchline player token \
         NAME` gives a new one",
    )?;
    for line in describe(&report, &place) {
        writeln!(std::io::stderr(), "{}", printable(&line))?;
    }
    if is_dry_run {
        writeln!(
            std::io::stderr(),
            "This was a dry run, so nothing has changed."
        )?;
    }
    Ok(())
}

fn read_list(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MOST_BYTES + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn describe(report: &ImportReport, place_of_tokens: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for (purpose, headings) in &report.columns {
        lines.push(format!("Columns, {purpose}: {}.", listed(headings)));
    }
    for row in &report.passed_over {
        lines.push(format!("Passed over line {}: {}.", row.line, row.why));
    }
    let (mut new, mut known) = (0, 0);
    for placement in &report.placements {
        match &placement.earlier_name {
            None => new += 1,
            Some(earlier) if *earlier == placement.name => known += 1,
            Some(earlier) => lines.push(format!(
                "Line {} moves from {earlier} to {}, with a new token.",
                placement.line, placement.name
            )),
        }
    }
    if !report.vacated.is_empty() {
        lines.push(format!(
            "Banned, since nobody is left there: {}.",
            listed(&report.vacated)
        ));
    }
    lines.push(format!(
        "New players: {new}{place_of_tokens}. Registered already, and keeping their tokens: {known}."
    ));
    lines
}

fn placement_table(report: &ImportReport) -> String {
    let rows = report.placements.iter();
    let rows = rows.map(|it| {
        vec![
            it.line.to_string(),
            labelled(&it.name, it.display_name.as_deref()),
        ]
    });
    table(["line", "name"], rows)
}

impl TokenFile {
    fn open(path: &Path) -> anyhow::Result<Self> {
        let mut file = matchline_bot_process::private_file()
            .read(true)
            .append(true)
            .create(true)
            .open(path)?;
        let earlier = std::io::read_to_string(&mut file)?;
        if earlier.is_empty() {
            return Ok(Self {
                file,
                headings: None,
            });
        }
        let mut reader = csv::Reader::from_reader(earlier.as_bytes());
        let headings: Vec<_> = reader.headers()?.iter().map(String::from).collect();
        ensure!(
            headings.starts_with(&FIRST_TOKEN_COLUMNS.map(String::from)),
            "it holds something else; choose another file, so that nothing is lost"
        );
        if !earlier.ends_with('\n') {
            writeln!(file)?;
        }
        let headings = Some(headings);
        Ok(Self { file, headings })
    }

    fn append(mut self, mut sheet: Sheet) -> anyhow::Result<()> {
        match self.headings {
            Some(headings) => sheet.headings = headings,
            None => write!(self.file, "{BYTE_ORDER_MARK}{}", sheet.csv_heading())?,
        }
        Ok(self.file.write_all(sheet.csv_rows().as_bytes())?)
    }
}

pub fn list(format: OutputFormat, data: &Data) -> anyhow::Result<()> {
    let players = class::players(&data.reader()?, &Viewer::owner())?;
    match format {
        OutputFormat::Json => print(serde_json::to_string(&players)?),
        OutputFormat::Csv => {
            let mut output = CsvOutput::new(["name", "display_name", "banned"])?;
            for player in players {
                let display_name = player.display_name.as_deref().map(escape_formula);
                output.add((player.name, display_name, player.banned))?;
            }
            output.finish()
        }
        OutputFormat::Table => {
            let rows = players.into_iter().map(table_row);
            print(table(["name", "display name", "id", "address", ""], rows))
        }
    }
}

fn table_row(player: ListedPlayer) -> Vec<String> {
    let each = |field: fn(&ListedPerson) -> Option<&String>| {
        listed(player.people.iter().filter_map(field))
    };
    let role = player.role.is_staff().then_some(player.role.word());
    vec![
        player.name.to_string(),
        player.display_name.clone().unwrap_or_default(),
        each(|person| person.id.as_ref()),
        each(|person| person.email.as_ref()),
        listed(role.into_iter().chain(player.banned.then_some("banned"))),
    ]
}
