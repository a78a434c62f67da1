//! Asks before an order that cannot be undone.

use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::ensure;

/// Fails unless the answer is yes. A script with no terminal is not asked.
pub fn confirm(question: &str) -> anyhow::Result<()> {
    if !stdin().is_terminal() {
        return Ok(());
    }
    write!(stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    let is_yes = matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes");
    ensure!(is_yes, "nothing was changed");
    Ok(())
}
