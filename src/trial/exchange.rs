//! Shows a prompt and its reply in a check's report.

use std::io::Write;

use matchline_protocol::printable;

/// A longer prompt or reply is shown by its last lines.
pub const LINES_SHOWN: usize = 20;

pub fn show_exchange<'a>(
    report: &mut impl Write,
    prompt: &str,
    reply: impl IntoIterator<Item = &'a str>,
) -> std::io::Result<()> {
    let lines: Vec<_> = prompt.lines().collect();
    for line in &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
        writeln!(report, "   < {}", printable(line))?;
    }
    for line in reply {
        writeln!(report, "   > {}", printable(line))?;
    }
    Ok(())
}
