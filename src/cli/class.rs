//! `matchline player import` and `matchline player list`

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use matchline_protocol::Name;
use serde::Serialize;

use super::class_list::{self, MOST_BYTES};
use super::data::Data;
use super::output::{Sheet, cell_text, print, stdout};
use super::replies::unexpected_reply;
use crate::report::table;
use crate::server::organiser::{Order, Reply, Student};

const TOKEN_COLUMNS: &str = "name,display name,token";

#[derive(Serialize)]
struct Listed {
    name: Name,
    display_name: Option<String>,
    banned: bool,
}

pub fn import(list: &Path, token_file: Option<&Path>, data: &Data) -> anyhow::Result<()> {
    let read = || {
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
    };
    let class = read().with_context(|| format!("nothing is imported from {}", list.display()))?;
    // Tokens are shown only once, so their file must be known to work first.
    let opened = token_file.map(|path| {
        open_token_file(path).with_context(|| format!("cannot keep tokens in {}", path.display()))
    });
    let mut output: Box<dyn Write> = match opened.transpose()? {
        Some(file) => Box::new(file),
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
    let place = token_file
        .filter(|_| new > 0)
        .map(|path| format!(", with their tokens in {}", path.display()))
        .unwrap_or_default();
    Ok(writeln!(
        std::io::stderr(),
        "New players: {new}{place}. Registered already, and keeping their tokens: {}.",
        class.len() - new
    )?)
}

/// Ready for more rows. The rows of earlier runs stay.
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
    for (student, token) in class
        .iter()
        .zip(tokens)
        .filter(|(_, token)| token.is_some())
    {
        writer.serialize((
            &student.name,
            student.display_name.as_deref().map(cell_text),
            token,
        ))?;
    }
    Ok(writer.flush()?)
}

pub fn list(json: bool, csv: bool, data: &Data) -> anyhow::Result<()> {
    let reader = data.reader()?;
    let display_names = reader.display_names()?;
    let mut players = Vec::new();
    for account in reader
        .accounts()?
        .into_iter()
        .filter(|account| account.token_hash.is_some())
    {
        let display_name = display_names.of(&account.name).map(Into::into);
        players.push(Listed {
            name: account.name,
            display_name,
            banned: account.banned,
        });
    }
    if json {
        return print(serde_json::to_string(&players)?);
    }
    if csv {
        let mut sheet = Sheet::new(["name", "display_name", "banned"])?;
        for player in players {
            sheet.add(Listed {
                display_name: player.display_name.as_deref().map(cell_text),
                ..player
            })?;
        }
        return sheet.finish();
    }
    let row = |Listed {
                   name,
                   display_name,
                   banned,
               }| {
        vec![
            name.to_string(),
            display_name.unwrap_or_default(),
            if banned { "banned" } else { "" }.into(),
        ]
    };
    print(table(
        ["name", "display name", ""],
        players.into_iter().map(row),
    ))
}
