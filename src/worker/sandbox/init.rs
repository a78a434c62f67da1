//! The first process of a sandbox. It reads the bot's archive, prints [`READY`], and waits for that
//! byte in return.

use std::fs::File;
use std::future::poll_fn;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use clap::Parser;
use matchline_bot_process::bundle::{self, Recipe};
use matchline_bot_process::{Bot, Launch, cannot_start};
use matchline_protocol::Name;
use rustix::process::{DumpableBehavior, Pid, Resource, Rlimit, WaitOptions, setrlimit};
use rustix::thread::{CpuSet, sched_setaffinity};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::paths::{INIT_ARGUMENT, MATCH_FILE, READY, TEMPORARY, WORK};
use super::{filter, scripts};
use crate::hosting::Task;

/// The kernel allows this many more processes than the cap does, so that the meter sees a bot pass
/// it.
const PROCESS_MARGIN: u64 = 16;
/// Each may hold a pipe or a socket, whose buffers are memory that the meter cannot see.
const MOST_OPEN_FILES: u64 = 512;
const PAGE_BYTES: u64 = 4096;
const DIRECTORY_RUN_TIMEOUT: Duration = Duration::from_secs(5);
/// What a shell exits with when it cannot start a program.
const CANNOT_START: u8 = 127;

#[derive(Parser)]
struct Arguments {
    #[arg(value_enum, ignore_case = true)]
    task: Task,
    core: usize,
    processes: u64,
    disk_bytes: u64,
    archive_bytes: u64,
}

/// `None` if this process was started for anything else.
pub fn run_if_first_process() -> Option<ExitCode> {
    if std::process::id() != 1 || std::env::args_os().nth(1)? != INIT_ARGUMENT {
        return None;
    }
    let status = run(Arguments::parse_from(std::env::args_os().skip(1))).unwrap_or_else(|error| {
        eprintln!("{error:#}");
        CANNOT_START
    });
    Some(status.into())
}

fn run(arguments: Arguments) -> anyhow::Result<u8> {
    take_limits(&arguments).context("cannot limit the bot")?;
    // Unbuffered, because what follows the archive is for the bot.
    let mut archive =
        File::from(io::stdin().as_fd().try_clone_to_owned()?).take(arguments.archive_bytes);
    let recipe = bundle::unpack(&mut archive, Path::new(WORK)).context("cannot unpack the bot")?;
    io::copy(&mut archive, &mut io::sink())?;
    std::fs::create_dir(TEMPORARY)?;
    File::create_new(MATCH_FILE)?;
    std::env::set_current_dir(Path::new(WORK).join(bundle::FILES))?;
    if arguments.task == Task::Play {
        ensure_installed(&recipe)?;
    }
    io::stdout().write_all(&[READY])?;
    io::stdout().flush()?;
    archive
        .into_inner()
        .read_exact(&mut [0])
        .context("the worker has gone")?;
    // Or the bot could rewrite this process, and have it outlive the worker.
    rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;

    match (arguments.task, recipe.command.split_first()) {
        (Task::Build, _) => build(&recipe, arguments.disk_bytes),
        (task, None) => {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            let status = runtime.block_on(serve_directory_bot(task));
            // Dropping it would wait for the thread that reads stdin.
            runtime.shutdown_background();
            status
        }
        (_, Some((program, arguments))) => run_to_end(Command::new(program).args(arguments)),
    }
}

fn take_limits(arguments: &Arguments) -> anyhow::Result<()> {
    close_fds::set_fds_cloexec(3, &[]);
    let mut cores = CpuSet::new();
    cores.set(arguments.core);
    sched_setaffinity(None, &cores)?;
    let processes = arguments.processes + PROCESS_MARGIN;
    for (resource, most) in [
        (Resource::Nproc, processes),
        (Resource::Nofile, MOST_OPEN_FILES),
        (Resource::Core, 0),
    ] {
        let most = Some(
            rustix::process::getrlimit(resource)
                .maximum
                .map_or(most, |allowed| allowed.min(most)),
        );
        setrlimit(
            resource,
            Rlimit {
                current: most,
                maximum: most,
            },
        )?;
    }
    filter::apply()
}

/// The bot has passed its trial somewhere, so a system program that is missing here is this
/// worker's lack.
fn ensure_installed(recipe: &Recipe) -> anyhow::Result<()> {
    let Some(program) = recipe.command.first() else {
        return Ok(());
    };
    let is_in_its_folder = program.contains('/') && Path::new(program).is_relative();
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let is_installed =
        std::env::split_paths(&search_path).any(|folder| folder.join(program).exists());
    ensure!(
        is_in_its_folder || is_installed,
        "this worker has no {program}; give all workers the same toolchains"
    );
    Ok(())
}

fn build(recipe: &Recipe, disk_bytes: u64) -> anyhow::Result<u8> {
    scripts::mend(Path::new("."))?;
    let status = run_to_end(
        Command::new("sh")
            .args(["-c", &recipe.build])
            .stdin(Stdio::null())
            .stdout(io::stderr()),
    )?;
    if status == 0 {
        // Holes and hard links take no room here, but would in the copy that each match gets.
        let files = walkdir::WalkDir::new(".")
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.metadata().ok());
        let copied_bytes = files.fold(0_u64, |sum, file| {
            sum.saturating_add(file.len().next_multiple_of(PAGE_BYTES))
        });
        ensure!(
            copied_bytes <= disk_bytes,
            "a copy of what the build left would pass {} MiB of disk",
            disk_bytes >> 20
        );
        let built = Recipe {
            command: recipe.command.clone(),
            build: String::new(),
        };
        bundle::pack_built(Path::new("."), &built, io::stdout().lock())
            .context("cannot pack what the build left")?;
    }
    Ok(status)
}

/// Reaps the orphans meanwhile. Returns the status as a shell would.
fn run_to_end(command: &mut Command) -> anyhow::Result<u8> {
    let child = command
        .spawn()
        .map_err(|error| cannot_start(Path::new(command.get_program()), &error))?;
    loop {
        let Some((ended, status)) = rustix::process::wait(WaitOptions::empty())? else {
            continue;
        };
        if ended == Pid::from_child(&child) {
            let status = status
                .exit_status()
                .or(status.terminating_signal().map(|signal| 128 + signal));
            return Ok(status.unwrap_or_default() as u8);
        }
    }
}

/// A directory bot learns its name from its folder's. The old path stays good, since a build may
/// have kept it.
fn name_the_folder(name: &Name) -> io::Result<()> {
    let files = Path::new(WORK).join(bundle::FILES);
    let players = Path::new(WORK).join("players");
    let named = players.join(name.as_str());
    std::fs::create_dir(players)?;
    std::fs::rename(&files, &named)?;
    std::os::unix::fs::symlink(named, files)
}

/// Carries blocks to a directory bot, and its answers back.
async fn serve_directory_bot(task: Task) -> anyhow::Result<u8> {
    let mut input = BufReader::new(tokio::io::stdin()).lines();
    let Some(name) = input.next_line().await? else {
        return Ok(0);
    };
    name_the_folder(&name.parse()?).context("cannot name the bot's folder")?;
    let mut bot = Bot::start(
        &Launch::Directory {
            path: ".".into(),
            run_timeout: DIRECTORY_RUN_TIMEOUT,
        },
        None,
    )?;
    bot.send(&(name + "\n"));
    loop {
        let answer = poll_fn(|cx| {
            bot.flush(cx);
            bot.poll_line(cx)
        });
        tokio::select! {
            line = input.next_line() => match line? {
                Some(line) => bot.send(&(line + "\n")),
                None => return Ok(0),
            },
            answer = answer => {
                let Some(answer) = answer else { bail!("the bot {}", bot.stop().await) };
                if let Some(failed_run) = bot.next_failed_run() {
                    eprintln!("{}", failed_run.text);
                    if task == Task::Trial {
                        return Ok(1);
                    }
                }
                writeln!(io::stdout(), "{answer}")?;
            }
        }
    }
}
