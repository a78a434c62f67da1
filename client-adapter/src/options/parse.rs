//! Reads the command line, and checks what clap cannot.

use std::io::Write;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use matchline_protocol::Name;

use super::Options;
use crate::output::exit_after_printing;

impl Options {
    /// Reads the command line. Exits after wrong usage, `--help` or `--completions`.
    pub fn read() -> Self {
        let mut options = match Self::try_parse() {
            Ok(options) => options,
            Err(usage) if usage.use_stderr() => usage.exit(),
            Err(help) => exit_after_printing(help.print()),
        };
        if let Some(shell) = options.completions {
            exit_after_printing(print_completions(shell));
        }
        if let Some(advice) = options.conflict() {
            exit_with_usage(ErrorKind::ArgumentConflict, advice);
        }
        if options.name.is_none() {
            options.name = options.name_of_directory();
        }
        options
    }

    /// Advice on the first combination of arguments that cannot work.
    fn conflict(&self) -> Option<&'static str> {
        let has_task = self.dir.is_some()
            || self.submit.is_some()
            || self.log.is_some()
            || self.verdict.is_some()
            || self.restore.is_some()
            || !self.command.is_empty();
        let has_many_jobs = self.jobs > 1;
        if self.game.is_none() && has_task {
            Some("name the game first")
        } else if self.game.is_some() && !has_task && !self.languages {
            Some("give the bot as -- COMMAND; to save the token only, leave the game out")
        } else if has_many_jobs && self.tournament.is_some() {
            Some("an entrant plays one match at a time; leave --jobs out")
        } else if has_many_jobs && self.room.is_some() {
            Some("a name has one seat in a room; leave --jobs out")
        } else if has_many_jobs && self.dir.is_some() {
            Some("a directory serves one match at a time; leave --jobs out")
        } else if has_many_jobs && self.transcript.is_some() {
            Some("matches at once would mix in the transcript; leave --jobs out")
        } else if has_many_jobs && self.guest && self.name.is_some() {
            Some("a guest's name has one connection; leave --guest or --name out")
        } else if self.dir.is_some() && !self.game().eq_ignore_ascii_case("mafia") {
            Some("--dir is for Mafia; give this bot as -- COMMAND")
        } else {
            None
        }
    }

    /// The last part of `--dir`. Exits if that cannot be a name.
    fn name_of_directory(&self) -> Option<Name> {
        let directory = self.dir.as_ref()?.canonicalize().ok()?;
        match directory.file_name()?.to_string_lossy().parse::<Name>() {
            Ok(name) => Some(name),
            Err(error) => {
                exit_with_usage(ErrorKind::InvalidValue, &format!("{error}; give --name"))
            }
        }
    }
}

fn exit_with_usage(kind: ErrorKind, message: &str) -> ! {
    Options::command().error(kind, message).exit()
}

fn print_completions(shell: Shell) -> std::io::Result<()> {
    // Only the completions list the games. The parser takes any name, since a server may have more.
    let mut command = Options::command().mut_args(|arg| {
        if arg.get_id() == "game" {
            arg.value_parser(["pentago", "tankode", "mafia"])
        } else {
            arg
        }
    });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "matchline-adapter", &mut script);
    std::io::stdout().write_all(&script)
}
