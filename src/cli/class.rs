//! `matchline player import` and `matchline player list`

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use matchline_protocol::Name;
use serde::Serialize;

use super::class_list::{self, MOST_BYTES};
use super::data::Data;
use super::output::{CsvOutput, OutputFormat, escape_formula, print, stdout};
use super::replies::unexpected_reply;
use crate::report::table;
use crate::server::organiser::{Order, Reply, Student};

const TOKEN_COLUMNS: &str = "name,display name,token";

#[derive(Serialize)]
struct ListedPlayer {
    name: Name,
    display_name: Option<String>,
    banned: bool,
}

pub fn import(list: &Path, token_file: Option<&Path>, data: &Data) -> anyhow::Result<()> {
    let class =
        read_class(list).with_context(|| format!("nothing is imported from {}", list.display()))?;
    // Tokens are shown only once, so their file must be known to work first.
    let mut output: Box<dyn Write> = match token_file {
        Some(path) => {
            let file = open_token_file(path)
                .with_context(|| format!("cannot keep tokens in {}", path.display()))?;
            Box::new(file)
        }
        None => Box::new(stdout()),
    };
    let Reply::ClassImported(tokens) = data.ask(Order::ImportClass(class.clone()))? else {
        return Err(unexpected_reply());
    };
    if token_file.is_none() {
        writeln!(output, "{TOKEN_COLUMNS}")?;
    }
    write_tokens(&class, &tokens, output).context(
        "the accounts are made, but their tokens could not be written; `matchline player token \
         NAME` gives a new one",
    )?;
    let new = tokens.iter().flatten().count();
    let known = class.len() - new;
    let place = match token_file {
        Some(path) if new > 0 => format!(", with their tokens in {}", path.display()),
        _ => String::new(),
    };
    writeln!(
        std::io::stderr(),
        "New players: {new}{place}. Registered already, and keeping their tokens: {known}."
    )?;
    Ok(())
}

fn read_class(list: &Path) -> anyhow::Result<Vec<Student>> {
    let mut bytes = Vec::new();
    File::open(list)?
        .take(MOST_BYTES + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MOST_BYTES,
        "it is larger than {} MiB; split it",
        MOST_BYTES >> 20
    );
    class_list::parse(&bytes)
}

/// Opens the file for more rows, and writes its heading if it is new. Earlier rows stay.
fn open_token_file(path: &Path) -> anyhow::Result<File> {
    let mut file = matchline_bot_process::private_file()
        .read(true)
        .append(true)
        .create(true)
        .open(path)?;
    let mut earlier = String::new();
    file.read_to_string(&mut earlier)?;
    if earlier.is_empty() {
        // The byte-order mark makes spreadsheets read the display names as UTF-8.
        writeln!(file, "\u{feff}{TOKEN_COLUMNS}")?;
        return Ok(file);
    }
    let is_token_file = earlier
        .trim_start_matches('\u{feff}')
        .starts_with(TOKEN_COLUMNS);
    ensure!(
        is_token_file,
        "it holds something else; choose another file, so that nothing is lost"
    );
    if !earlier.ends_with('\n') {
        writeln!(file)?;
    }
    Ok(file)
}

fn write_tokens(
    class: &[Student],
    tokens: &[Option<String>],
    output: impl Write,
) -> anyhow::Result<()> {
    let mut writer = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(output);
    for (student, token) in class.iter().zip(tokens) {
        if let Some(token) = token {
            let display_name = student.display_name.as_deref().map(escape_formula);
            writer.serialize((&student.name, display_name, token))?;
        }
    }
    Ok(writer.flush()?)
}

pub fn list(format: OutputFormat, data: &Data) -> anyhow::Result<()> {
    let reader = data.reader()?;
    let display_names = reader.display_names()?;
    let mut players = Vec::new();
    for account in reader.accounts()? {
        if account.token_hash.is_none() {
            continue;
        }
        let display_name = display_names.of(&account.name).map(Into::into);
        players.push(ListedPlayer {
            name: account.name,
            display_name,
            banned: account.banned,
        });
    }
    match format {
        OutputFormat::Json => print(serde_json::to_string(&players)?),
        OutputFormat::Csv => {
            let mut output = CsvOutput::new(["name", "display_name", "banned"])?;
            for mut player in players {
                player.display_name = player.display_name.as_deref().map(escape_formula);
                output.add(player)?;
            }
            output.finish()
        }
        OutputFormat::Table => {
            let rows = players.into_iter().map(table_row);
            print(table(["name", "display name", ""], rows))
        }
    }
}

fn table_row(player: ListedPlayer) -> Vec<String> {
    let mark = if player.banned { "banned" } else { "" };
    vec![
        player.name.to_string(),
        player.display_name.unwrap_or_default(),
        mark.into(),
    ]
}
