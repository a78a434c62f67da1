//! Tables for spreadsheets, mail merges and course systems.

use serde::{Deserialize, Serialize};

/// Without it, Excel takes a CSV file for text in the machine's legacy encoding.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cell {
    Number(f64),
    Text(String),
}

/// A row names each of its cells by its column's heading, and may lack some.
pub type Row = Vec<(String, Cell)>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sheet {
    pub headings: Vec<String>,
    pub rows: Vec<Row>,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }
}

impl Sheet {
    /// Adds the headings that it lacks, in their order.
    pub fn add_headings<'a>(&mut self, headings: impl IntoIterator<Item = &'a str>) {
        for heading in headings {
            if !self.headings.iter().any(|known| known == heading) {
                self.headings.push(heading.into());
            }
        }
    }

    /// The first `kept` columns stay in any case.
    pub fn drop_empty_columns(&mut self, kept: usize) {
        let is_filled = |heading: &String| self.rows.iter().any(|row| cell(row, heading).is_some());
        let rest = self.headings.split_off(kept);
        self.headings.extend(rest.into_iter().filter(is_filled));
    }

    /// A whole file, which Excel opens with its accents intact.
    pub fn to_csv(&self) -> String {
        format!("{BYTE_ORDER_MARK}{}{}", self.csv_heading(), self.csv_rows())
    }

    pub fn csv_heading(&self) -> String {
        csv_text([self.headings.iter().map(|it| escape_formula(it)).collect()])
    }

    pub fn csv_rows(&self) -> String {
        let text = |cell: Option<&Cell>| match cell {
            Some(Cell::Number(number)) => number.to_string(),
            Some(Cell::Text(text)) => escape_formula(text),
            None => String::new(),
        };
        let texts = |row| self.headings.iter().map(|it| text(cell(row, it))).collect();
        csv_text(self.rows.iter().map(texts))
    }

    /// Unlike CSV, it tells Excel which cells are text, so that ids keep their leading zeros.
    pub fn to_xlsx(&self) -> anyhow::Result<Vec<u8>> {
        let mut workbook = rust_xlsxwriter::Workbook::new();
        let page = workbook.add_worksheet();
        for (heading, column) in self.headings.iter().zip(0..) {
            page.write_string(0, column, heading)?;
            for (row, number) in self.rows.iter().zip(1..) {
                match cell(row, heading) {
                    Some(Cell::Number(value)) => page.write_number(number, column, *value)?,
                    Some(Cell::Text(text)) => page.write_string(number, column, text)?,
                    None => continue,
                };
            }
        }
        page.set_freeze_panes(1, 0)?.autofit();
        Ok(workbook.save_to_buffer()?)
    }
}

/// `None` if it is missing or empty.
fn cell<'a>(row: &'a Row, heading: &str) -> Option<&'a Cell> {
    let (_, cell) = row.iter().find(|(own, _)| own == heading)?;
    Some(cell).filter(|cell| !matches!(cell, Cell::Text(text) if text.is_empty()))
}

fn csv_text(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("the rows are equally long");
    }
    let bytes = writer.into_inner().expect("memory can be written");
    String::from_utf8(bytes).expect("the cells are text")
}

/// Keeps a spreadsheet from taking the text for a formula.
pub fn escape_formula(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.into()
    }
}
