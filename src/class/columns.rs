//! Finds what each column of a class list holds, by its heading.

use anyhow::{Context, bail, ensure};
use matchline_protocol::quote;
use serde::{Deserialize, Serialize};

use super::table::Row;
use crate::report::list;

/// A heading that is used is stored with every row.
const LONGEST_HEADING: usize = 100;

// Each list of headings has the one to prefer first, and is written as `normalised` gives them.
const LOGIN: &[&str] = &["sisloginid", "username", "loginid", "login", "anmeldename"];
const EMAIL: &[&str] = &[
    "emailaddress",
    "email",
    "mail",
    "emailadresse",
    "adressedecourriel",
];
const ID: &[&str] = &[
    "sisuserid",
    "idnumber",
    "studentid",
    "studentnumber",
    "orgdefinedid",
    "idnummer",
    "matrikelnummer",
    "numerodidentification",
    "id",
];
const FULL_NAME: &[&str] = &["displayname", "fullname", "studentname", "student"];
const FIRST_NAME: &[&str] = &["firstname", "givenname", "vorname", "prenom"];
const LAST_NAME: &[&str] = &[
    "lastname",
    "surname",
    "familyname",
    "nachname",
    "nomdefamille",
    "nom",
];
/// Course systems want these back, beside the ids.
const ALSO_KEPT: &[&str] = &["integrationid", "rootaccount", "section", "identifier"];
/// The sheets of tokens and marks have columns of these names for themselves.
const OWN: &[&str] = &[
    "name",
    "displayname",
    "token",
    "link",
    "points",
    "version",
    "status",
];

/// The headings that the organiser has named.
#[derive(Clone, Default, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct ColumnChoices {
    /// Make the players' names from this column; an address gives its first part
    #[arg(long, value_name = "COLUMN")]
    pub name: Option<String>,
    /// Those with the same text in this column are a team, with one name and one bot
    #[arg(long, value_name = "COLUMN")]
    pub team: Option<String>,
    /// The column of the students' ids, if its heading is not a usual one
    #[arg(long, value_name = "COLUMN")]
    pub id: Option<String>,
}

pub struct Columns {
    /// Where a name may come from. A row's first cell among them that is not empty is taken.
    pub name_sources: Vec<usize>,
    /// Whether the one source is headed `name`, and so holds the names as they are to be.
    pub has_exact_names: bool,
    /// Whether the organiser has named the one source.
    pub has_chosen_names: bool,
    /// The cells of a display name, in order.
    pub display_name: Vec<usize>,
    pub email_sources: Vec<usize>,
    pub ids: Vec<usize>,
    pub team: Option<usize>,
    /// Those that go back into the tokens and the marks, in the list's own order.
    pub kept: Vec<usize>,
}

/// Only the letters and digits, in lower case and without accents.
pub fn normalised(heading: &str) -> String {
    let plain = deunicode::deunicode(heading).to_ascii_lowercase();
    plain.replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

/// Among cells that each come with their heading, the one under this heading, however it is spelt.
pub fn position_under(heading: &str, cells: &[(String, String)]) -> Option<usize> {
    let wanted = normalised(heading);
    cells
        .iter()
        .position(|(other, _)| normalised(other) == wanted)
}

pub fn is_heading(row: &Row, choices: &ColumnChoices) -> bool {
    let cells: Vec<_> = row.cells.iter().map(|cell| normalised(cell)).collect();
    let has = |known: &[&str]| cells.iter().any(|cell| known.contains(&cell.as_str()));
    let has_chosen = |chosen: &String| has(&[&normalised(chosen)]);
    has(&["name"])
        || has(LOGIN)
        || has(EMAIL)
        || (has(ID) && (has(FULL_NAME) || has(LAST_NAME)))
        || choices.name.as_ref().is_some_and(has_chosen)
}

impl Columns {
    pub fn find(heading: &Row, rows: &[Row], choices: &ColumnChoices) -> anyhow::Result<Self> {
        let headings = Headings {
            row: heading,
            normalised: heading.cells.iter().map(|cell| normalised(cell)).collect(),
        };
        let emails = headings.all(EMAIL)?;
        let logins = headings.all(LOGIN)?;
        let mut ids = Vec::from_iter(headings.chosen(&choices.id)?);
        ids.extend(headings.all(ID)?);
        ids.dedup();
        let full_names = headings.all(FULL_NAME)?;
        let name_parts = [headings.all(FIRST_NAME)?, headings.all(LAST_NAME)?];
        let mut display_name = Vec::from_iter(full_names.first().copied());
        if display_name.is_empty() {
            display_name.extend(name_parts.iter().filter_map(|columns| columns.first()));
        }
        let mut exact = headings.one("name")?;
        let chosen_name = headings.chosen(&choices.name)?;
        let has_other_source =
            chosen_name.is_some() || !(logins.is_empty() && emails.is_empty() && ids.is_empty());
        let full_name = exact.take_if(|column| has_other_source && holds_full_names(rows, *column));
        if display_name.is_empty() {
            display_name.extend(full_name);
        }
        let name_sources = match chosen_name.or(exact) {
            Some(column) => vec![column],
            None => [&logins[..], &emails].concat(),
        };
        let team = headings.chosen(&choices.team)?;
        let also_kept = headings.all(ALSO_KEPT)?;
        let mut kept = [
            &name_sources[..],
            &logins,
            &emails,
            &ids,
            &full_names,
            &also_kept,
        ]
        .concat();
        kept.extend(name_parts.concat().into_iter().chain(team));
        kept.retain(|&column| !OWN.contains(&headings.normalised[column].as_str()));
        kept.sort_unstable();
        kept.dedup();
        Ok(Self {
            has_exact_names: exact.is_some() && name_sources == Vec::from_iter(exact),
            has_chosen_names: chosen_name.is_some(),
            name_sources,
            display_name,
            email_sources: [emails, logins].concat(),
            ids,
            team,
            kept,
        })
    }

    /// What each purpose is served by, and last the columns that serve none.
    pub fn uses(&self, heading: &Row) -> Vec<(String, Vec<String>)> {
        let uses = [
            ("names", self.name_sources.clone()),
            ("display names", self.display_name.clone()),
            ("addresses", self.email_sources.clone()),
            ("ids", self.ids.clone()),
            ("teams", Vec::from_iter(self.team)),
            ("kept for the tokens and the marks", self.kept.clone()),
        ];
        let is_used = |column: &usize| uses.iter().any(|(_, columns)| columns.contains(column));
        let has_heading = |column: &usize| !heading.cell(*column).is_empty();
        let unused = (0..heading.cells.len()).filter(|it| has_heading(it) && !is_used(it));
        let unused = ("not used", unused.collect());
        let headed = |(purpose, columns): (&str, Vec<usize>)| {
            let headings = columns.iter().map(|&column| heading.cell(column).into());
            (purpose.into(), headings.collect())
        };
        let uses = uses.into_iter().chain([unused]);
        uses.filter(|(_, columns)| !columns.is_empty())
            .map(headed)
            .collect()
    }
}

/// Whether most of the cells are like `Ada Okafor`, which no player's name is.
fn holds_full_names(rows: &[Row], column: usize) -> bool {
    let full_names = rows
        .iter()
        .filter(|row| row.cell(column).contains([' ', ',']));
    2 * full_names.count() > rows.len()
}

struct Headings<'a> {
    row: &'a Row,
    normalised: Vec<String>,
}

impl Headings<'_> {
    fn one(&self, wanted: &str) -> anyhow::Result<Option<usize>> {
        let mut columns = (0..self.normalised.len()).filter(|&it| self.normalised[it] == wanted);
        let first = columns.next();
        if let Some(second) = columns.next() {
            bail!(
                "line {}: two columns are headed {}; keep one",
                self.row.line,
                quote(self.row.cell(second))
            );
        }
        if let Some(heading) = first.map(|column| self.row.cell(column)) {
            ensure!(
                heading.chars().count() <= LONGEST_HEADING,
                "line {}: the heading {} has over {LONGEST_HEADING} characters; shorten it",
                self.row.line,
                quote(heading)
            );
        }
        Ok(first)
    }

    fn all(&self, wanted: &[&str]) -> anyhow::Result<Vec<usize>> {
        let columns = wanted.iter().map(|wanted| self.one(wanted).transpose());
        columns.flatten().collect()
    }

    fn chosen(&self, choice: &Option<String>) -> anyhow::Result<Option<usize>> {
        let Some(choice) = choice else {
            return Ok(None);
        };
        let column = self.one(&normalised(choice))?.with_context(|| {
            let headings = list(self.row.cells.iter().take(50).map(|cell| quote(cell)));
            format!(
                "it has no column {}; choose one of {headings}",
                quote(choice)
            )
        })?;
        Ok(Some(column))
    }
}
