//! Shows a prompt and its reply in a check's report.

use std::io::Write;

use matchline_protocol::printable;

/// A longer prompt is shown by its last lines.
const LINES_SHOWN: usize = 20;

pub fn show_exchange(
    report: &mut impl Write,
    prompt: &str,
    reply: Option<&str>,
) -> std::io::Result<()> {
    let lines: Vec<_> = prompt.lines().collect();
    for line in &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
        writeln!(report, "   < {}", printable(line))?;
    }
    if let Some(line) = reply {
        writeln!(report, "   > {}", printable(line))?;
    }
    Ok(())
}
