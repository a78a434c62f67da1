//! `matchline export`

use std::io::{BufWriter, Write};

use serde::Serialize;

use super::data::Data;
use super::output::stdout;
use crate::runner::{MatchSummary, Move, moves};
use crate::store::{FilterOptions, ReplayNotKept};

/// Print stored matches with their moves, one JSON object a line, the newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline export --game pentago --prompts > training.jsonl")]
pub struct Args {
    /// Give each move with the lines that its seat had read
    #[arg(long)]
    prompts: bool,
    #[command(flatten)]
    filter: FilterOptions,
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    data: Data,
}

#[derive(Serialize)]
pub struct Exported {
    #[serde(flatten)]
    pub summary: MatchSummary,
    /// Absent if the replay is no longer kept, or does not replay.
    pub moves: Option<Vec<Move>>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let reader = args.data.reader()?;
    let mut output = BufWriter::new(stdout());
    reader.for_each_match(
        &args.filter.resolve(&reader)?,
        args.limit.unwrap_or(u64::MAX),
        |record| {
            let moves = match reader.journal(record.id) {
                Err(error) if error.is::<ReplayNotKept>() => None,
                journal => moves(record, &journal?, args.prompts)
                    .inspect_err(|why| {
                        eprintln!("matchline: match {} has no moves, since {why}", record.id)
                    })
                    .ok(),
            };
            Ok(writeln!(
                output,
                "{}",
                serde_json::to_string(&Exported {
                    summary: record.summary(),
                    moves
                })?
            )?)
        },
    )?;
    Ok(output.flush()?)
}
