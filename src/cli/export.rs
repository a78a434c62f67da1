//! `matchline export`

use std::io::{BufWriter, Write};

use serde::Serialize;

use super::data::Data;
use super::output::stdout;
use crate::access::Viewer;
use crate::runner::{MatchSummary, Move, Record, moves};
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
pub struct ExportedMatch {
    #[serde(flatten)]
    pub summary: MatchSummary,
    /// Absent if the replay is no longer kept, or does not replay.
    pub moves: Option<Vec<Move>>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let reader = args.data.reader()?;
    let mut output = BufWriter::new(stdout());
    let filter = args.filter.resolve(&reader)?;
    filter.check_player(&reader)?;
    reader.for_each_match(
        &filter,
        &Viewer::owner(),
        args.limit.unwrap_or(u64::MAX),
        |record| {
            let moves = match reader.journal(record.id) {
                Err(error) if error.is::<ReplayNotKept>() => None,
                journal => moves_or_warn(record, &journal?, args.prompts),
            };
            let exported = ExportedMatch {
                summary: record.summary(),
                moves,
            };
            writeln!(output, "{}", serde_json::to_string(&exported)?)?;
            Ok(())
        },
    )?;
    Ok(output.flush()?)
}

fn moves_or_warn(record: &Record, journal: &str, with_prompts: bool) -> Option<Vec<Move>> {
    match moves(record, journal, with_prompts) {
        Ok(moves) => Some(moves),
        Err(why) => {
            eprintln!("matchline: match {} has no moves, since {why}", record.id);
            None
        }
    }
}
