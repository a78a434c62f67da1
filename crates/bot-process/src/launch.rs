//! The ways to start a bot.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use matchline_protocol::MAX_LINE;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::diagnosis;
use crate::directory::Directory;
use crate::match_file::MatchFileWriter;
use crate::process::{Exit, Process};
use crate::tether::Tether;
use crate::transcript::Transcript;

/// How to start a bot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Launch {
    /// `unset` names environment variables that it does not inherit.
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
    /// The bot is to be killed when `stop` is ready.
    fn start(&self, stop: oneshot::Receiver<()>) -> Started;

    /// Whether what it starts is a directory bot.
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
    /// Ends when the bot has.
    pub task: JoinHandle<Exit>,
    pub process_id: Option<u32>,
    pub match_file: Option<MatchFileWriter>,
}

#[derive(PartialEq)]
pub enum Lifetime {
    Loose,
    /// It does not survive even a `SIGKILL` of this process, at the cost of starting one more.
    Tethered,
}

/// `words` are the program and its arguments.
pub fn command_in_folder(folder: &Path, words: &[String]) -> anyhow::Result<std::process::Command> {
    let (program, arguments) = words
        .split_first()
        .ok_or_else(|| anyhow!("the command is empty"))?;
    // Systems differ in where they look for a relative path.
    let is_path = program.contains(std::path::is_separator);
    let mut command = std::process::Command::new(if is_path {
        folder.join(program)
    } else {
        program.into()
    });
    command.args(arguments).current_dir(folder);
    Ok(command)
}

pub fn spawn(
    mut command: Command,
    stop: oneshot::Receiver<()>,
    log: Option<Transcript>,
    lifetime: Lifetime,
) -> anyhow::Result<Started> {
    let program = PathBuf::from(command.as_std().get_program());
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut process =
        Process::spawn(command).map_err(|error| diagnosis::cannot_start(&program, &error))?;
    let (input, output) = process
        .stdin()
        .zip(process.stdout())
        .ok_or_else(|| anyhow!("the bot has no pipes"))?;
    let process_id = process.id();
    let tether = process_id
        .filter(|_| lifetime == Lifetime::Tethered)
        .map(Tether::to_group)
        .transpose()?;
    let task = tokio::spawn(async move {
        let _tether = tether;
        process.supervise(stop, log.as_ref()).await
    });
    Ok(Started {
        input: Box::new(input),
        output: Box::new(output),
        task,
        process_id,
        match_file: None,
    })
}

pub fn serve_directory(directory: Directory, stop: oneshot::Receiver<()>) -> Started {
    let (near, far) = tokio::io::duplex(MAX_LINE);
    let (output, input) = tokio::io::split(near);
    let supervisor = async move {
        tokio::select! {
            _ = stop => Exit::default(),
            served = directory.serve(far) => served.err().as_ref().map(Exit::broken).unwrap_or_default(),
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
