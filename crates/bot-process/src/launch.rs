//! The ways to start a bot.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, bail};
use matchline_protocol::MAX_LINE;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::diagnosis;
use crate::directory::DirectoryBot;
use crate::match_file::MatchFileWriter;
use crate::process::{Exit, Process};
use crate::python::portable_command;
use crate::transcript::Transcript;
use crate::watchdog::Watchdog;

/// How to start a bot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Launch {
    /// A program with its arguments. `unset` names environment variables that it does not inherit.
    Program {
        path: OsString,
        arguments: Vec<OsString>,
        unset: &'static [&'static str],
    },
    /// A command line for the system's shell.
    Shell(String),
    /// A program of a game's own, with its arguments. It is run in the game's folder, and dies with
    /// this process.
    InFolder {
        folder: PathBuf,
        words: Vec<String>,
        environment: Vec<(&'static str, String)>,
    },
    /// A Mafia bot that is run once for each wake-up.
    Directory {
        path: PathBuf,
        run_timeout: Duration,
    },
    /// A bot that something else runs, such as a worker.
    Elsewhere(Arc<dyn Starter>),
}

pub trait Starter: std::fmt::Debug + Send + Sync {
    /// Starts the bot. It must be killed when `stop` is ready.
    fn start(&self, stop: oneshot::Receiver<()>) -> Started;

    fn is_directory(&self) -> bool;
}

impl Launch {
    pub fn is_directory(&self) -> bool {
        match self {
            Self::Elsewhere(starter) => starter.is_directory(),
            _ => matches!(self, Self::Directory { .. }),
        }
    }
}

pub struct Started {
    pub input: Box<dyn AsyncWrite + Send + Unpin>,
    pub output: Box<dyn AsyncRead + Send + Unpin>,
    /// Finishes when the bot has exited or been killed.
    pub task: JoinHandle<Exit>,
    pub process_id: Option<u32>,
    pub match_file: Option<MatchFileWriter>,
}

/// What becomes of a bot if this process is killed outright.
pub enum Lifetime {
    MayOutliveParent,
    /// The bot dies even after a `SIGKILL` of this process, at the cost of a [`Watchdog`].
    EndsWithParent,
}

/// `words` are the program and its arguments.
pub fn command_in_folder(folder: &Path, words: &[String]) -> anyhow::Result<std::process::Command> {
    let (program, arguments) = words
        .split_first()
        .ok_or_else(|| anyhow!("the command is empty"))?;
    // Systems differ in where they look for a relative path.
    let program = if program.contains(std::path::is_separator) {
        folder.join(program)
    } else {
        program.into()
    };
    let mut command = portable_command(program.as_os_str());
    command.args(arguments).current_dir(folder);
    Ok(command)
}

pub fn spawn(
    mut command: Command,
    stop: oneshot::Receiver<()>,
    transcript: Option<Transcript>,
    lifetime: Lifetime,
) -> anyhow::Result<Started> {
    let program = PathBuf::from(command.as_std().get_program());
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut process =
        Process::spawn(command).map_err(|error| diagnosis::cannot_start(&program, &error))?;
    let (Some(input), Some(output)) = (process.stdin(), process.stdout()) else {
        bail!("the bot has no pipes");
    };
    let process_id = process.id();
    let watchdog = match (lifetime, process_id) {
        (Lifetime::EndsWithParent, Some(id)) => Some(Watchdog::for_group(id)?),
        _ => None,
    };
    let task = tokio::spawn(async move {
        let _watchdog = watchdog;
        process.supervise(stop, transcript.as_ref()).await
    });
    Ok(Started {
        input: Box::new(input),
        output: Box::new(output),
        task,
        process_id,
        match_file: None,
    })
}

pub fn serve_directory(bot: DirectoryBot, stop: oneshot::Receiver<()>) -> Started {
    let (near, far) = tokio::io::duplex(MAX_LINE);
    let (output, input) = tokio::io::split(near);
    let supervisor = async move {
        tokio::select! {
            _ = stop => Exit::default(),
            served = bot.serve(far) => match served {
                Ok(()) => Exit::default(),
                Err(error) => Exit::from_error(&error),
            },
        }
    };
    Started {
        input: Box::new(input),
        output: Box::new(output),
        task: tokio::spawn(supervisor),
        process_id: None,
        match_file: None,
    }
}
