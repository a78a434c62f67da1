//! `matchline tournament marks`

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use matchline_protocol::Name;

use crate::access::Viewer;
use crate::class::marks;
use crate::cli::consent::Confirmation;
use crate::cli::data::Data;
use crate::cli::output::print;

pub fn run(
    data: &Data,
    name: &Name,
    file: &Path,
    confirmation: &Confirmation,
) -> anyhow::Result<()> {
    let sheet = marks(&data.reader()?, name, &Viewer::owner())?;
    let is_workbook = file
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("xlsx"));
    let bytes = if is_workbook {
        sheet.to_xlsx()?
    } else {
        sheet.to_csv().into()
    };
    let shown = file.display();
    if file.is_file() {
        confirmation.ask(&format!("Replace {shown}?"))?;
    }
    let opened = matchline_bot_process::private_file()
        .write(true)
        .create(true)
        .truncate(true)
        .open(file);
    opened
        .and_then(|mut file| file.write_all(&bytes))
        .with_context(|| format!("cannot write {shown}"))?;
    print(format_args!(
        "Rows of marks in {shown}: {}.",
        sheet.rows.len()
    ))
}
