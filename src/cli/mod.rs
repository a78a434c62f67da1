//! The command line: one file for each subcommand, which parses, calls and prints.

mod backup;
mod bot;
mod check;
mod completions;
mod matches;
mod play;
mod player;
mod ratings;
mod replay;
mod serve;
mod tournament;

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::admin::{self, Order};
use crate::config::DEFAULT_DATA;
use crate::store::Reader;

/// A match server for game-playing programs: Pentago, Tankode and Mafia over TCP.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  matchline serve\n  nc localhost 7400     (then type: practice pentago)")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Args),
    Check(check::Args),
    Bot(bot::Args),
    Matches(matches::Args),
    Replay(replay::Args),
    Ratings(ratings::Args),
    Tournament(tournament::Args),
    Player(player::Args),
    Backup(backup::Args),
    Completions(completions::Args),
}

#[derive(clap::Args)]
struct Data {
    /// The server's data folder
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA, env = "MATCHLINE_DATA", global = true)]
    data: PathBuf,
}

impl Data {
    fn reader(&self) -> anyhow::Result<Reader> {
        Reader::open(&self.data)
    }

    fn order(&self, order: Order) -> anyhow::Result<()> {
        print(admin::send(&self.data, order)?)
    }
}

/// Unlike `println!`, it does not panic when the reader has gone.
fn print(text: impl Display) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
struct Interrupted;

#[derive(Debug, thiserror::Error)]
#[error("the log has the error")]
struct Reported;

fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    if let Some(("play", matches)) = matches.subcommand() {
        return play::run(matches);
    }
    match Cli::from_arg_matches(matches)?.command {
        Command::Serve(args) => serve::run(args),
        Command::Check(args) => check::run(args),
        Command::Bot(args) => bot::run(args),
        Command::Matches(args) => matches::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Ratings(args) => ratings::run(args),
        Command::Tournament(args) => tournament::run(args),
        Command::Player(args) => player::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Backup(args) => backup::run(args),
    }
}

fn command() -> clap::Command {
    Cli::command().subcommand(play::command().display_order(1))
}

pub fn main() -> ExitCode {
    match run(&command().get_matches()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<Interrupted>() => 130.into(),
        Err(error) if error.is::<Reported>() => ExitCode::FAILURE,
        // Whoever read the output, such as `head`, has seen enough.
        Err(error) if error.downcast_ref().map(std::io::Error::kind) == Some(std::io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("matchline: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    fn assert_examples(command: &clap::Command) {
        let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(example.starts_with("Example"), "{} has no example", command.get_name());
        command.get_subcommands().for_each(assert_examples);
    }

    #[test]
    fn every_help_has_an_example() {
        super::command().debug_assert();
        assert_examples(&super::command());
    }
}
