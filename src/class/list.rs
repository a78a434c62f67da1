//! Reads a class list: one that an organiser wrote, or a course system's export.

use anyhow::{Context, ensure};
use matchline_protocol::{Name, printable, quote};
use serde::{Deserialize, Serialize};

use super::columns::{ColumnChoices, Columns, is_heading, normalised};
use super::table::{self, Row, SEPARATORS};
use crate::store::Person;

pub const MOST_BYTES: u64 = 16 << 20;
const LONGEST_DISPLAY_NAME: usize = 100;
const LONGEST_CELL: usize = 1000;
const MISTAKES_LISTED: usize = 20;

pub struct ClassList {
    pub entries: Vec<Entry>,
    /// Each purpose, with the headings of the columns that serve it.
    pub columns: Vec<(String, Vec<String>)>,
    pub passed_over: Vec<PassedOver>,
    pub has_exact_names: bool,
    pub has_display_names: bool,
    pub has_teams: bool,
}

pub struct Entry {
    pub line: u64,
    /// The name that the person would get alone.
    pub name: Name,
    pub person: Person,
}

/// A row that stands for no student.
#[derive(Debug, Serialize, Deserialize)]
pub struct PassedOver {
    pub line: u64,
    pub why: String,
}

/// What is wrong with a list, by line.
#[derive(Default)]
pub struct Mistakes(Vec<(u64, String)>);

impl Mistakes {
    pub fn add(&mut self, line: u64, why: impl ToString) {
        self.0.push((line, why.to_string()));
    }

    pub fn ensure_none(mut self) -> anyhow::Result<()> {
        self.0.sort();
        let listed = self.0.iter().take(MISTAKES_LISTED);
        let mut lines: Vec<_> = listed
            .map(|(line, why)| format!("line {line}: {why}"))
            .collect();
        if self.0.len() > MISTAKES_LISTED {
            lines.push(format!("and {} more", self.0.len() - MISTAKES_LISTED));
        }
        ensure!(lines.is_empty(), "\n  {}", lines.join("\n  "));
        Ok(())
    }
}

impl ClassList {
    /// Fails if it is no class list. A row that is wrong goes into the mistakes.
    pub fn parse(bytes: &[u8], choices: &ColumnChoices) -> anyhow::Result<(Self, Mistakes)> {
        ensure!(
            bytes.len() as u64 <= MOST_BYTES,
            "it is larger than {} MiB; split it",
            MOST_BYTES >> 20
        );
        let rows = table::read(bytes, |row| is_heading(row, choices))?.context(
            "it has no column headed `name`, `username` or `email`; put one of those above the \
             players' names, or choose a column with --name",
        )?;
        let (heading, rows) = (&rows[0], &rows[1..]);
        let columns = Columns::find(heading, rows, choices)?;
        let mut list = Self {
            entries: Vec::new(),
            columns: columns.uses(heading),
            passed_over: Vec::new(),
            has_exact_names: columns.has_exact_names,
            has_display_names: !columns.display_name.is_empty(),
            has_teams: columns.team.is_some(),
        };
        let mut mistakes = Mistakes::default();
        for row in rows {
            if let Err(why) = list.add(row, heading, &columns) {
                mistakes.add(row.line, why);
            }
        }
        ensure!(
            rows.len() > list.passed_over.len(),
            "it has no names below its heading"
        );
        Ok((list, mistakes))
    }

    fn add(&mut self, row: &Row, heading: &Row, columns: &Columns) -> anyhow::Result<()> {
        check_shape(row, heading, columns)?;
        let person = person(row, heading, columns)?;
        let mut sources = columns.name_sources.iter().map(|&column| row.cell(column));
        let source = sources.find(|cell| !cell.is_empty());
        let line = row.line;
        match why_no_student(&person, source, columns) {
            Some(why) => self.passed_over.push(PassedOver {
                line,
                why: why.into(),
            }),
            None => {
                let name = name(source, &person, columns)?;
                self.entries.push(Entry { line, name, person });
            }
        }
        Ok(())
    }
}

fn check_shape(row: &Row, heading: &Row, columns: &Columns) -> anyhow::Result<()> {
    let swallows_rows = |&column: &usize| {
        let mut later_lines = row.cell(column).lines().skip(1);
        later_lines.any(|line| line.bytes().any(|byte| SEPARATORS.contains(&byte)))
    };
    let mut used = columns.display_name.iter().chain(&columns.kept);
    ensure!(
        !row.has_open_quote && !used.any(swallows_rows),
        "a double quote takes in the lines below; close it, or take it out"
    );
    let mut extra_cells = row.cells.iter().skip(heading.cells.len());
    ensure!(
        extra_cells.all(String::is_empty),
        "it has more cells than the heading; put a text that holds the separator in double quotes"
    );
    let repeats =
        |&column: &usize| normalised(row.cell(column)) == normalised(heading.cell(column));
    ensure!(
        !columns.name_sources.iter().chain(&columns.ids).all(repeats),
        "the heading is there a second time; delete this row"
    );
    Ok(())
}

fn person(row: &Row, heading: &Row, columns: &Columns) -> anyhow::Result<Person> {
    let text = |columns: &[usize]| {
        let words = columns
            .iter()
            .flat_map(|&it| row.cell(it).split_whitespace());
        let text = Vec::from_iter(words).join(" ");
        ensure!(
            printable(&text) == text,
            "{} has a control character; take that out",
            quote(&text)
        );
        ensure!(
            text.len() <= LONGEST_CELL,
            "{} is too long; shorten it, or look for a stray quote",
            quote(&text)
        );
        Ok(text)
    };
    let headed = |columns: &[usize]| {
        let pair = |&column: &usize| Ok((heading.cell(column).to_owned(), text(&[column])?));
        columns.iter().map(pair).collect::<anyhow::Result<Vec<_>>>()
    };
    let unless_empty = |text: String| Some(text).filter(|text| !text.is_empty());
    let display_name = text(&columns.display_name)?;
    ensure!(
        display_name.chars().count() <= LONGEST_DISPLAY_NAME,
        "its display name has over {LONGEST_DISPLAY_NAME} characters; shorten it, or look for a \
         stray quote"
    );
    let mut ids = headed(&columns.ids)?;
    ids.retain(|(_, id)| !id.is_empty());
    let addresses = headed(&[&columns.email_sources[..], &columns.name_sources].concat())?;
    Ok(Person {
        display_name: unless_empty(display_name),
        email: addresses
            .into_iter()
            .map(|(_, it)| it)
            .find(|it| it.contains('@')),
        ids,
        team: unless_empty(text(columns.team.as_slice())?),
        columns: headed(&columns.kept)?,
        ..Person::default()
    })
}

fn why_no_student(
    person: &Person,
    source: Option<&str>,
    columns: &Columns,
) -> Option<&'static str> {
    if columns.has_exact_names {
        return None;
    }
    let has_no_identity = person.ids.is_empty() && person.email.is_none();
    let display_name = person.display_name.as_deref().map(normalised);
    let has_random_login =
        |(_, cell): &(String, String)| cell.len() == 40 && hex::decode(cell).is_ok();
    match display_name.as_deref() {
        None if has_no_identity && source.is_none() => Some("it names nobody"),
        Some("pointspossible") if has_no_identity => Some("it gives the points possible"),
        Some("studenttest" | "teststudent")
            if source.is_none() || person.columns.iter().any(has_random_login) =>
        {
            Some("it is Canvas's test student")
        }
        _ => None,
    }
}

fn name(source: Option<&str>, person: &Person, columns: &Columns) -> anyhow::Result<Name> {
    // A column that was chosen may hold pseudonyms, which a real name must not stand in for.
    let may_use_display_name =
        !columns.has_exact_names && !columns.has_chosen_names && person.id().is_some();
    let source = source.or(person
        .display_name
        .as_deref()
        .filter(|_| may_use_display_name));
    let source = source.context("its name is empty; give one, or delete the row")?;
    match source.split_once('@') {
        Some((first_part, _)) => name_from(first_part),
        None if columns.has_exact_names => unless_reserved(source.parse()?),
        None => name_from(source),
    }
}

/// The text itself if it can be a name, and otherwise one like `muller-zoe` for `Müller, Zoë`.
pub fn name_from(text: &str) -> anyhow::Result<Name> {
    if let Ok(name) = text.parse() {
        return unless_reserved(name);
    }
    let plain = deunicode::deunicode(text)
        .to_ascii_lowercase()
        .replace('\'', "");
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '_'));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    ensure!(
        plain.contains(|c: char| c.is_ascii_alphanumeric()),
        "no name can be made of {}; give it a letter or a digit",
        quote(text)
    );
    unless_reserved(Name::resembling(&words.join("-"), 1))
}

fn unless_reserved(name: Name) -> anyhow::Result<Name> {
    ensure!(
        !name.is_reserved(),
        "names that start with guest- or house- are the server's; choose another"
    );
    Ok(name)
}
