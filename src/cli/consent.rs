//! Asks before an order that cannot be undone.

use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::ensure;

#[derive(clap::Args)]
pub struct Confirmation {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Confirmation {
    /// Fails unless the answer is yes. A script with no terminal is not asked.
    pub fn ask(&self, question: &str) -> anyhow::Result<()> {
        if self.yes || !stdin().is_terminal() {
            return Ok(());
        }
        write!(stderr(), "{question} This cannot be undone. [y/N] ")?;
        let mut answer = String::new();
        stdin().read_line(&mut answer)?;
        let is_yes = matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes");
        ensure!(is_yes, "nothing was changed");
        Ok(())
    }
}
