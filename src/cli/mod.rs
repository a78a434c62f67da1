//! The command line: one file for each subcommand, which parses, calls and prints.

mod bot;
mod check;
mod play;
mod serve;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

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
}

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
struct Interrupted;

fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    if let Some(("play", matches)) = matches.subcommand() {
        return play::run(matches);
    }
    match Cli::from_arg_matches(matches)?.command {
        Command::Serve(args) => serve::run(args),
        Command::Check(args) => check::run(args),
        Command::Bot(args) => bot::run(args),
    }
}

fn command() -> clap::Command {
    Cli::command().subcommand(play::command().display_order(1))
}

pub fn main() -> ExitCode {
    match run(&command().get_matches()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<Interrupted>() => 130.into(),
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
