//! Reads a table, as spreadsheets save it.

use anyhow::ensure;

pub const SEPARATORS: [u8; 4] = *b",;\t|";
/// Besides the heading.
const MOST_ROWS: usize = 100_000;

pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
    /// Whether it has a quote that is never closed, which takes the rows below into its cell.
    pub has_open_quote: bool,
}

impl Row {
    /// A cell that is missing is empty.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// The heading and the rows below it, without any titles above. `None` if no row is a heading.
pub fn read(bytes: &[u8], is_heading: impl Fn(&Row) -> bool) -> anyhow::Result<Option<Vec<Row>>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(
        !is_malformed && !text.contains('\0'),
        "it is not UTF-8 text; in the spreadsheet, save it as \"CSV UTF-8\""
    );
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // The separator that gives the heading the most cells is the right one. A list of one column
    // reads the same with any.
    let mut best: Option<Vec<Row>> = None;
    for separator in SEPARATORS {
        let mut rows = rows(&text, separator)?;
        let best_width = best.as_ref().map_or(0, |best| best[0].cells.len());
        if let Some(heading) = rows.iter().position(&is_heading)
            && rows[heading].cells.len() > best_width
        {
            best = Some(rows.split_off(heading));
        }
    }
    Ok(best)
}

/// The rows that are not empty, with their cells trimmed.
fn rows(text: &str, separator: u8) -> anyhow::Result<Vec<Row>> {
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
            ensure!(
                rows.len() <= MOST_ROWS,
                "it has more than {MOST_ROWS} rows; split it"
            );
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
    Ok(rows)
}

/// The reader keeps the quotes of a cell that has a space before them.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'))
        .filter(|cell| !cell.contains('"'))
        .unwrap_or(cell)
}
