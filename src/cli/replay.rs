//! `matchline replay`

use std::io::{BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::conversation;
use super::export::ExportedMatch;
use super::match_source::MatchSource;
use super::output::{print, stdout};
use crate::games::Rules;
use crate::local::has_folder_changed;
use crate::report::list;
use crate::runner::{Conversation, Record, StartOptions, moves, replay_file, rerun};
use crate::web::replay_page;

const EXAMPLES: &str = "\
Examples:
  matchline replay 12
  matchline replay 12 --html final.html
  matchline replay 12 --seat ann --server 192.168.1.20";

/// Show a stored match
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The match's number, as `matchline matches` lists it
    #[arg(value_name = "MATCH")]
    id: u64,
    /// Only referee it again, and say whether that gives the stored result
    #[arg(long)]
    verify: bool,
    /// With --verify, run the referee in this folder, in place of reading its recorded steps
    #[arg(long = "game", value_name = "DIR", requires = "verify")]
    game_folder: Option<PathBuf>,
    /// Write it as one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the replay file that the game's engine made of it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["verify", "html", "seat", "json"])]
    file: Option<PathBuf>,
    /// Show every line that this player read and sent, with its clock and its fault
    #[arg(long, value_name = "NAME", conflicts_with_all = ["verify", "html"])]
    seat: Option<String>,
    /// With --seat, print only the lines that it read, for a bot's stdin
    #[arg(long, requires = "seat", conflicts_with = "json")]
    input: bool,
    /// Print JSON: the seat's lines, or the match with its moves
    #[arg(long, conflicts_with_all = ["verify", "html"])]
    json: bool,
    #[command(flatten)]
    source: MatchSource,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> anyhow::Result<()> {
    let id = args.id;
    let (record, journal) = args.source.load(id).await?;
    if let Some(player) = &args.seat {
        let seat = Conversation::of(&record, &journal, record.seat_of(player)?)?;
        return print_seat(&record, &seat, &args);
    }
    if let Some(path) = &args.file {
        let file = replay_file(&journal)
            .with_context(|| format!("match {id} has no replay file; --html writes a page"))?;
        std::fs::write(path, file).with_context(|| format!("cannot write {}", path.display()))?;
        return print(format_args!("Wrote {}.", path.display()));
    }
    if args.json {
        let exported = ExportedMatch {
            summary: record.summary(),
            moves: Some(moves(&record, &journal, false)?),
        };
        return print(serde_json::to_string(&exported)?);
    }
    let table = record
        .replay(&journal)
        .with_context(|| format!("match {id} does not replay"))?;
    if let Some(path) = &args.html {
        write_page(path, &record, &journal)?;
    }
    if args.verify {
        verify(&record, &journal, &args).await
    } else if let Some(path) = &args.html {
        print(format_args!("Wrote {}.", path.display()))
    } else {
        print_story(&record, table.story())
    }
}

/// Finishes `--verify`, for a journal that is known to replay.
async fn verify(record: &Record, journal: &str, args: &Args) -> anyhow::Result<()> {
    let id = args.id;
    if let Some(folder) = &args.game_folder {
        run_referee_again(folder, record, journal)
            .await
            .with_context(|| format!("match {id} is not verified"))?;
    } else if !record.has_turns() {
        print("This reads the result that the engine printed, and does not run the engine again.")?;
    } else if record.provenance.is_some() {
        print(
            "This reads the referee's recorded steps. To run the referee again, add --game DIR.",
        )?;
    }
    let entries = journal.lines().count();
    let reason = &record.outcome.reason;
    if record.outcome.is_aborted() {
        print(format_args!(
            "match {id} verified: {entries} entries replay, up to where it was aborted ({reason})"
        ))
    } else {
        print(format_args!(
            "match {id} verified: {entries} entries give {reason}, as stored"
        ))
    }
}

fn print_seat(record: &Record, seat: &Conversation, args: &Args) -> anyhow::Result<()> {
    if args.json {
        return print(serde_json::to_string(seat)?);
    }
    let mut output = BufWriter::new(stdout());
    if args.input {
        conversation::write_input(&mut output, seat, std::io::stdout().is_terminal())?;
    } else {
        conversation::write_all(&mut output, record, seat)?;
    }
    Ok(output.flush()?)
}

fn print_story(record: &Record, story: &str) -> anyhow::Result<()> {
    let Record {
        id,
        game,
        seed,
        settings,
        outcome,
        ..
    } = record;
    let started = record.started();
    print(format_args!(
        "Match {id} of {game}, {started:.0}, seed {seed}\n{settings}\n\n{story}"
    ))?;
    if let Some(diagnosis) = &record.diagnosis {
        print(diagnosis)?;
    }
    let results = record
        .players
        .iter()
        .zip(&outcome.placings)
        .map(|(name, placing)| format!("{name} {}", placing.result.word()));
    let results = list(results);
    print(format_args!("Ended by {}: {results}", outcome.reason))
}

async fn run_referee_again(folder: &Path, record: &Record, journal: &str) -> anyhow::Result<()> {
    let game = crate::catalogue::load(folder)?;
    ensure!(
        game.name == record.game,
        "it is a match of {}, and that folder has {}",
        record.game,
        game.name
    );
    let rules = Rules::stored(game, record.settings.clone(), record.rules_version)?;
    if has_folder_changed(&rules, record) {
        print("The folder's files have changed since the match.")?;
    }
    let options = StartOptions::default();
    let again = rerun(&rules, &record.players, record.seed, journal, options).await?;
    if let Some(step) = again.first_difference {
        print(format_args!(
            "The referee's steps differ from the recorded ones, first at step {step}."
        ))?;
    }
    ensure!(
        record.is_confirmed_by(again.outcome.as_ref()),
        "the referee comes to another result"
    );
    Ok(())
}

pub fn write_page(path: &Path, record: &Record, journal: &str) -> anyhow::Result<()> {
    std::fs::write(path, replay_page(record, journal)?)
        .with_context(|| format!("cannot write {}", path.display()))
}
