//! The command line: one file for each subcommand, which parses, calls and prints.

mod backup;
mod bot;
mod check;
mod class;
mod completions;
mod consent;
mod conversation;
mod data;
mod exit;
mod export;
mod game;
mod local_games;
mod match_source;
mod matches;
mod output;
mod play;
mod play_again;
mod player;
mod pool;
mod ratings;
mod replay;
mod replies;
mod restore;
mod season;
mod serve;
mod site;
mod submission;
mod tournament;
mod worker;
mod worker_token;

use std::io::Write;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use exit::{Interrupted, Reported};

const EXAMPLE: &str = "\
Example:
  matchline serve
  nc localhost 7400     (then type: practice pentago)";
/// What shells report for a program ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

/// A match server for game-playing programs: Pentago, Tankode, Mafia and games of your own, over
/// TCP.
#[derive(Parser)]
#[command(version, after_help = EXAMPLE)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    Serve(serve::Args),
    Pool(pool::Args),
    Check(check::Args),
    Bot(bot::Args),
    Game(game::Args),
    Matches(matches::Args),
    Replay(replay::Args),
    Export(export::Args),
    Ratings(ratings::Args),
    Season(season::Args),
    Tournament(tournament::Args),
    Submission(submission::Args),
    Worker(worker::Args),
    WorkerToken(worker_token::Args),
    Player(player::Args),
    Backup(backup::Args),
    Restore(restore::Args),
    Completions(completions::Args),
}

fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    if let Some(("play", matches)) = matches.subcommand() {
        return play::run(matches);
    }
    match Cli::from_arg_matches(matches)?.command {
        CliCommand::Serve(args) => serve::run(args),
        CliCommand::Pool(args) => pool::run(args),
        CliCommand::Check(args) => check::run(args),
        CliCommand::Bot(args) => bot::run(args),
        CliCommand::Game(args) => game::run(args),
        CliCommand::Matches(args) => matches::run(args),
        CliCommand::Replay(args) => replay::run(args),
        CliCommand::Export(args) => export::run(args),
        CliCommand::Ratings(args) => ratings::run(args),
        CliCommand::Season(args) => season::run(args),
        CliCommand::Tournament(args) => tournament::run(args),
        CliCommand::Submission(args) => submission::run(args),
        CliCommand::Worker(args) => worker::run(args),
        CliCommand::WorkerToken(args) => worker_token::run(args),
        CliCommand::Player(args) => player::run(args),
        CliCommand::Completions(args) => completions::run(args, command()),
        CliCommand::Backup(args) => backup::run(args),
        CliCommand::Restore(args) => restore::run(args),
    }
}

fn command() -> clap::Command {
    Cli::command().subcommand(play::command().display_order(1))
}

pub fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    if let Some(status) = crate::worker::sandbox::run_if_first_process() {
        return status;
    }
    #[cfg(unix)]
    if let Some(status) = crate::runner::run_if_helper() {
        return status;
    }
    let arguments: Vec<_> = std::env::args_os().collect();
    let parsed = if play_again::is_asked_for(&arguments) {
        play_again::Args::try_parse_from(&arguments[1..]).map(play_again::run)
    } else {
        command()
            .try_get_matches_from(arguments)
            .map(|matches| run(&matches))
    };
    let done = match parsed {
        Ok(done) => done,
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => help
            .print()
            .map_err(|error| output::stdout_error(error).into()),
    };
    match done.and_then(|()| Ok(output::stdout().flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<Interrupted>() => INTERRUPTED.into(),
        Err(error) if error.is::<Reported>() => ExitCode::FAILURE,
        Err(error) if output::is_reader_gone(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "matchline: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    fn assert_examples(command: &clap::Command) {
        let example = command
            .get_after_help()
            .map(ToString::to_string)
            .unwrap_or_default();
        assert!(
            example.starts_with("Example"),
            "{} has no example",
            command.get_name()
        );
        for subcommand in command.get_subcommands() {
            assert_examples(subcommand);
        }
    }

    #[test]
    fn every_help_has_an_example() {
        super::command().debug_assert();
        assert_examples(&super::command());
    }

    #[test]
    fn a_capital_m_means_minutes() {
        let line = "matchline tournament create cup --game pentago --format swiss --wait 5M";
        let matches = super::command().get_matches_from(line.split(' '));
        let create = matches
            .subcommand_matches("tournament")
            .unwrap()
            .subcommand_matches("create")
            .unwrap();
        assert_eq!(
            create.get_one("wait"),
            Some(&std::time::Duration::from_secs(300))
        );
    }
}
