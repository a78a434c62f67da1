//! `matchline replay`

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::Data;
use crate::runner::Record;
use crate::web::replay_page;

/// Show a stored match
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  matchline replay 12\n  matchline replay 12 --html final.html")]
pub struct Args {
    /// The match's number, as `matchline matches` lists it
    #[arg(value_name = "MATCH")]
    id: u64,
    /// Only referee it again, and say whether that gives the stored result
    #[arg(long)]
    verify: bool,
    /// Write it as one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    data: Data,
}

pub fn run(Args { id, verify, html, data }: Args) -> anyhow::Result<()> {
    let reader = data.reader()?;
    let record =
        reader.record(id)?.with_context(|| format!("there is no stored match {id}; `matchline matches` lists them"))?;
    let journal = reader.journal(id)?;
    let table = record.replay(&journal).with_context(|| format!("match {id} does not replay"))?;
    let (game, outcome) = (&record.game, &record.outcome);
    if let Some(path) = &html {
        write_page(path, &record, &journal)?;
        if !verify {
            return Ok(writeln!(stdout(), "Wrote {}.", path.display())?);
        }
    }
    if verify {
        return Ok(writeln!(
            stdout(),
            "match {id} verified: {} entries give {}, as stored",
            journal.lines().count(),
            outcome.reason
        )?);
    }
    let (started, seed, settings) = (record.started(), record.seed, &record.settings);
    writeln!(stdout(), "Match {id} of {game}, {started:.0}, seed {seed}\n{settings}\n\n{}", table.story())?;
    let results =
        record.players.iter().zip(&outcome.placings).map(|(name, placing)| format!("{name} {}", placing.result.word()));
    Ok(writeln!(stdout(), "Ended by {}: {}", outcome.reason, results.collect::<Vec<_>>().join(", "))?)
}

pub fn write_page(path: &Path, record: &Record, journal: &str) -> anyhow::Result<()> {
    std::fs::write(path, replay_page(record, journal)?).with_context(|| format!("cannot write {}", path.display()))
}
