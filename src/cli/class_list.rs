//! Reads a class list, as spreadsheets save it.

use std::collections::HashMap;

use anyhow::{Context, bail, ensure};
use matchline_protocol::{Name, printable, quote};

use crate::server::organiser::Student;

pub const MOST_BYTES: u64 = 16 << 20;
const MOST_STUDENTS: usize = 100_000;
const LONGEST_DISPLAY_NAME: usize = 100;
const MISTAKES_LISTED: usize = 20;
const SEPARATORS: [u8; 4] = *b",;\t|";

struct Row {
    line: u64,
    cells: Vec<String>,
    /// Whether it has a quote that is never closed, which takes the rows below into its cell.
    has_open_quote: bool,
}

/// Fails unless every row is good. The error names the line of each mistake.
pub fn parse(bytes: &[u8]) -> anyhow::Result<Vec<Student>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(
        !is_malformed && !text.contains('\0'),
        "it is not UTF-8 text; in the spreadsheet, save it as \"CSV UTF-8\""
    );
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // The separator that gives the heading the most cells is the right one. A list of one column
    // reads the same with any.
    let tables = SEPARATORS
        .iter()
        .rev()
        .filter_map(|&separator| from_heading_on(rows(&text, separator)));
    let rows = tables.max_by_key(|rows| rows[0].cells.len());
    let rows = rows.context("it has no column headed `name`; put that above the players' names")?;
    let heading = &rows[0];
    let rows = &rows[1..];
    let name_column = column(heading, "name")?.unwrap_or_default();
    let display_column = column(heading, "displayname")?;
    ensure!(!rows.is_empty(), "it has no names below its heading");
    ensure!(
        rows.len() <= MOST_STUDENTS,
        "it has more than {MOST_STUDENTS} rows; split it"
    );

    let mut students = Vec::new();
    let mut mistakes = Vec::new();
    let mut first_lines = HashMap::new();
    for row in rows {
        let line = row.line;
        match student(row, heading, name_column, display_column) {
            Ok(student) => {
                let name = &student.name;
                let first = *first_lines.entry(name.clone()).or_insert(line);
                if first == line {
                    students.push(student);
                } else {
                    mistakes.push(format!(
                        "line {line}: {name} is on line {first} too; keep one"
                    ));
                }
            }
            Err(why) => mistakes.push(format!("line {line}: {why}")),
        }
    }
    if mistakes.len() > MISTAKES_LISTED {
        let more = mistakes.split_off(MISTAKES_LISTED).len();
        mistakes.push(format!("and {more} more"));
    }
    ensure!(mistakes.is_empty(), "\n  {}", mistakes.join("\n  "));
    Ok(students)
}

/// The rows that are not empty, with their cells trimmed.
fn rows(text: &str, separator: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut line = 1;
    let mut counted_to = 0;
    let mut rows = Vec::new();
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record).unwrap_or(false) {
        // The reader places a record before any blank lines that it has passed over.
        let from = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[from..].trim_start_matches('\n').len();
        line += text[counted_to..start].matches('\n').count() as u64;
        counted_to = start;
        let cells: Vec<String> = record
            .iter()
            .map(|cell| unquoted(cell.trim()).into())
            .collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            let end = reader.position().byte() as usize;
            let quotes = text[start..end].matches('"').count();
            let has_open_quote = quotes % 2 == 1 && cells.iter().any(|cell| cell.contains('\n'));
            rows.push(Row {
                line,
                cells,
                has_open_quote,
            });
        }
    }
    rows
}

/// The reader keeps the quotes of a cell that has a space before them.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'))
        .filter(|cell| !cell.contains('"'))
        .unwrap_or(cell)
}

/// Drops any titles above the heading. `None` if no row has a cell that says `name`.
fn from_heading_on(mut rows: Vec<Row>) -> Option<Vec<Row>> {
    let heading = rows
        .iter()
        .position(|row| row.cells.iter().any(|cell| normalised(cell) == "name"))?;
    Some(rows.split_off(heading))
}

/// Only the letters and digits, in lower case.
fn normalised(heading: &str) -> String {
    heading
        .replace(|c: char| !c.is_alphanumeric(), "")
        .to_lowercase()
}

fn column(heading: &Row, wanted: &str) -> anyhow::Result<Option<usize>> {
    let mut columns =
        (0..heading.cells.len()).filter(|&column| normalised(&heading.cells[column]) == wanted);
    let first = columns.next();
    if let Some(second) = columns.next() {
        bail!(
            "line {}: two columns are headed {}; keep one",
            heading.line,
            quote(&heading.cells[second])
        );
    }
    Ok(first)
}

fn student(
    row: &Row,
    heading: &Row,
    name_column: usize,
    display_column: Option<usize>,
) -> anyhow::Result<Student> {
    let cell = |column: usize| row.cells.get(column).map_or("", String::as_str);
    let swallows_rows = |cell: &str| {
        cell.lines()
            .skip(1)
            .any(|line| line.bytes().any(|byte| SEPARATORS.contains(&byte)))
    };
    ensure!(
        !row.has_open_quote && !display_column.is_some_and(|column| swallows_rows(cell(column))),
        "a double quote takes in the lines below; close it, or take it out"
    );
    let mut extra_cells = row.cells.iter().skip(heading.cells.len());
    ensure!(
        extra_cells.all(String::is_empty),
        "it has more cells than the heading; put a text that holds the separator in double quotes"
    );
    ensure!(
        !cell(name_column).is_empty(),
        "its name is empty; give one, or delete the row"
    );
    ensure!(
        normalised(cell(name_column)) != "name",
        "the heading is there a second time; delete this row"
    );
    let name: Name = cell(name_column).parse()?;
    ensure!(
        !name.is_reserved(),
        "names that start with guest- or house- are the server's; choose another"
    );
    let display_name = display_column.map(|column| {
        let words: Vec<_> = cell(column).split_whitespace().collect();
        words.join(" ")
    });
    if let Some(display_name) = &display_name {
        ensure!(
            display_name.chars().count() <= LONGEST_DISPLAY_NAME,
            "its display name has over {LONGEST_DISPLAY_NAME} characters; shorten it, or look for \
             a stray quote"
        );
        ensure!(
            printable(display_name) == *display_name,
            "its display name, {}, has a control character; take that out",
            quote(display_name)
        );
    }
    Ok(Student { name, display_name })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
        let students = parse(bytes.as_ref()).map_err(|error| error.to_string())?;
        Ok(students
            .iter()
            .map(|it| format!("{}={}", it.name, it.display_name.as_deref().unwrap_or("-")))
            .collect())
    }

    #[test]
    fn a_list_is_read_however_a_spreadsheet_saved_it() {
        let tabs = "\u{feff}name\tdisplay name\r\njose\tGarcía, José\r\nann\t\r\n";
        let utf16: Vec<_> = tabs.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let semicolons = "sep=;\r\nClass of 2030;;\r\n\r\nNo.; Display_Name ;NAME\r\n\
                          1;García,  José; jose \r\n;;\r\n2;;ann\r\n";
        for saved in [
            "name,display name\njose,\"García, José\"\nann,".as_bytes(),
            semicolons.as_bytes(),
            tabs.as_bytes(),
            &utf16,
        ] {
            assert_eq!(read(saved).unwrap(), ["jose=García, José", "ann="]);
        }
        assert_eq!(read("Name\rann\r").unwrap(), ["ann=-"]);
    }

    #[test]
    fn a_stray_quote_drops_nobody() {
        for list in [
            "name,notes\nann,\"late\nbob,\ncy,",
            "name,display name\nann,\"Ann\nbob,\"Bob\ncy,Cy",
        ] {
            let error = read(list).unwrap_err();
            assert!(error.contains("line 2: a double quote takes in"), "{list}");
        }
        assert_eq!(
            read("name,notes\nann,\"two,\nlines\"\nbob,5\" disk").unwrap(),
            ["ann=-", "bob=-"]
        );
    }

    #[test]
    fn every_mistake_names_its_line() {
        let error =
            read("name,display name\nann,A\n\nANN,B\nJosé,C\n,D\nbob,García, José\nguest-1,E")
                .unwrap_err();
        for mistake in [
            "line 4: ANN is on line 2 too",
            "line 5: ",
            "line 6: its name is empty",
            "line 7: it has more cells",
            "line 8: names",
        ] {
            assert!(error.contains(mistake), "{error}");
        }
        let not_utf8 = read(b"name,display name\njose,Jos\xe9").unwrap_err();
        assert!(not_utf8.contains("CSV UTF-8"));
        let no_heading = read("student\nann").unwrap_err();
        assert!(no_heading.contains("no column headed `name`"));
    }
}
