//! Reads the command line, and checks what clap cannot.

use std::io::Write;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use matchline_protocol::{JoinLink, Name};

use super::Options;
use crate::joined::Joined;
use crate::output::exit_after_printing;

impl Options {
    /// Reads the command line. Exits after wrong usage, `--help` or `--completions`.
    pub fn read() -> anyhow::Result<Self> {
        let mut options = match Self::try_parse() {
            Ok(options) => options,
            Err(usage) if usage.use_stderr() => usage.exit(),
            Err(help) => exit_after_printing(help.print()),
        };
        if let Some(shell) = options.completions {
            exit_after_printing(print_completions(shell));
        }
        if let Some(link) = options.join.take() {
            options.take_from_link(&link)?;
        } else if !options.server.names_a_server()
            && let Some(joined) = Joined::load()?
        {
            options.server.use_joined(&joined.server, None);
            if !options.guest {
                options.name = options.name.or(joined.name);
            }
        }
        if let Some(advice) = options.conflict() {
            exit_with_usage(ErrorKind::ArgumentConflict, advice);
        }
        if options.name.is_none() {
            options.name = options.name_of_directory();
        }
        Ok(options)
    }

    fn take_from_link(&mut self, link: &str) -> anyhow::Result<()> {
        let link: JoinLink = link
            .parse()
            .unwrap_or_else(|advice| exit_with_usage(ErrorKind::InvalidValue, advice));
        let server = link.server()?;
        self.server.use_joined(&server, Some(link.fingerprint));
        self.name = self.name.take().or(link.name);
        self.token = self.token.take().or(link.token);
        let name = self.name.clone();
        self.joining = Some(Joined { server, name });
        Ok(())
    }

    /// Advice on the first combination of arguments that cannot work.
    fn conflict(&self) -> Option<&'static str> {
        let is_about_own_bot = self.submit.is_some()
            || self.log.is_some()
            || self.verdict.is_some()
            || self.restore.is_some();
        let has_task = is_about_own_bot || self.dir.is_some() || !self.command.is_empty();
        let has_many_jobs = self.jobs > 1;
        if self.game.is_none() && has_task {
            Some("name the game first")
        } else if self.game.is_some() && !has_task && !self.languages {
            Some("give the bot as -- COMMAND; only to join or to save a token, leave the game out")
        } else if self.name.is_none() && (is_about_own_bot || self.token.is_some()) {
            Some("that needs your name; give --name, or --join a link that has it")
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
