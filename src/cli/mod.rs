//! The command line: one file for each subcommand, which parses, calls and prints.

mod bot;
mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    Bot(bot::Args),
}

pub fn main() -> ExitCode {
    let done = match Cli::parse().command {
        Command::Serve(args) => serve::run(args),
        Command::Bot(args) => bot::run(args),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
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
