//! The first process of a sandbox. It reads the bot's archive, prints [`READY`], and waits for that
//! byte in return.

use std::fs::File;
use std::future::poll_fn;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixListener;
use std::path::{Component, Path};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use clap::Parser;
use matchline_bot_process::bundle::{self, Recipe};
use matchline_bot_process::{Bot, Launch, advice_on_layout, cannot_start, similar_program};
use matchline_protocol::Name;
use rustix::process::{DumpableBehavior, Pid, Resource, Rlimit, WaitOptions, getrlimit, setrlimit};
use rustix::thread::{CpuSet, sched_setaffinity};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::paths::{CROWDING_SOCKET, INIT_ARGUMENT, MATCH_FILE, READY, TEMPORARY, WORK};
use super::{crowding_gauge, scripts, seccomp};
use crate::hosting::{REMEDY_MARK, Task};

/// The kernel allows this many more processes than the cap does, so that the meter sees a bot pass
/// it.
const PROCESS_MARGIN: u64 = 16;
/// Each open file may be a pipe or a socket, whose buffers are memory that the meter cannot see.
const MOST_OPEN_FILES: u64 = 512;
/// What most Linux systems give. It is set, so that a bot's fate does not depend on its worker.
const STACK_BYTES: u64 = 8 << 20;
const PAGE_BYTES: u64 = 4096;
const DIRECTORY_RUN_TIMEOUT: Duration = Duration::from_secs(5);
/// What a shell exits with when it cannot start a program.
const CANNOT_START: u8 = 127;

#[derive(Parser)]
struct InitArguments {
    #[arg(value_enum, ignore_case = true)]
    task: Task,
    core: usize,
    processes: u64,
    disk_bytes: u64,
    archive_bytes: u64,
}

/// Runs the bot, and returns its status, if this is the first process of a sandbox.
pub fn run_if_first_process() -> Option<ExitCode> {
    if std::process::id() != 1 || std::env::args_os().nth(1)? != INIT_ARGUMENT {
        return None;
    }
    let arguments = InitArguments::parse_from(std::env::args_os().skip(1));
    Some(report(run(arguments)).into())
}

fn run(arguments: InitArguments) -> anyhow::Result<u8> {
    apply_limits(&arguments).context("cannot limit the bot")?;
    // Stdin is read without a buffer, because what follows the archive is for the bot.
    let mut archive =
        File::from(io::stdin().as_fd().try_clone_to_owned()?).take(arguments.archive_bytes);
    std::fs::create_dir(TEMPORARY)?;
    File::create_new(MATCH_FILE)?;
    let gauge_listener = UnixListener::bind(CROWDING_SOCKET)?;
    let mut unpacked = unpack(&mut archive);
    io::copy(&mut archive, &mut io::sink())?;
    // A failure before `READY` is the worker's, and one after it is the bot's. A bot that plays has
    // been unpacked and started in its trial.
    if arguments.task == Task::Play {
        let recipe = unpacked?;
        ensure_installed(&recipe)?;
        unpacked = Ok(recipe);
    }
    io::stdout().write_all(&[READY])?;
    io::stdout().flush()?;
    archive
        .into_inner()
        .read_exact(&mut [0])
        .context("the worker has gone")?;
    // Otherwise the bot could rewrite this process's memory, and make it outlive the worker.
    rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    crowding_gauge::answer_worker(gauge_listener)?;

    let recipe = unpacked?;
    let status = report(carry_out(&arguments, &recipe));
    if status != 0
        && let Some(remedy) = remedy(arguments.task, &recipe, status)
    {
        eprintln!("{REMEDY_MARK}{remedy}");
    }
    Ok(status)
}

/// Prints an error, and turns it into an exit status.
fn report(outcome: anyhow::Result<u8>) -> u8 {
    outcome.unwrap_or_else(|error| {
        eprintln!("{error:#}");
        CANNOT_START
    })
}

fn unpack(archive: impl Read) -> anyhow::Result<Recipe> {
    let recipe = bundle::unpack(archive, Path::new(WORK)).context("cannot unpack the bot")?;
    std::env::set_current_dir(Path::new(WORK).join(bundle::FILES))
        .context("cannot enter the bot's folder")?;
    Ok(recipe)
}

/// The cause of a failed build or trial, where only the sandbox can see it.
fn remedy(task: Task, recipe: &Recipe, status: u8) -> Option<String> {
    let words: Vec<&str> = match task {
        Task::Play => return None,
        Task::Build => recipe.build.split_whitespace().collect(),
        Task::Trial if recipe.command.is_empty() => vec!["./run"],
        Task::Trial => recipe.command.iter().map(String::as_str).collect(),
    };
    let program = words.first()?;
    if status == CANNOT_START && !program.contains('/') && !is_installed(program) {
        let similar = similar_program(program)?;
        return Some(format!("the server has no {program}; write {similar}"));
    }
    advice_on_layout(Path::new("."), &words)
}

fn carry_out(arguments: &InitArguments, recipe: &Recipe) -> anyhow::Result<u8> {
    match (arguments.task, recipe.command.split_first()) {
        (Task::Build, _) => build(recipe, arguments.disk_bytes),
        (task, None) => {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            let status = runtime.block_on(serve_directory_bot(task));
            // Dropping the runtime would wait for the thread that reads stdin.
            runtime.shutdown_background();
            status
        }
        (_, Some((program, arguments))) => run_to_end(Command::new(program).args(arguments)),
    }
}

fn apply_limits(arguments: &InitArguments) -> anyhow::Result<()> {
    close_fds::set_fds_cloexec(3, &[]);
    let mut cores = CpuSet::new();
    cores.set(arguments.core);
    sched_setaffinity(None, &cores)?;
    lower_limit(Resource::Nproc, arguments.processes + PROCESS_MARGIN)?;
    lower_limit(Resource::Nofile, MOST_OPEN_FILES)?;
    lower_limit(Resource::Core, 0)?;
    let maximum = getrlimit(Resource::Stack).maximum;
    let current = Some(STACK_BYTES.min(maximum.unwrap_or(u64::MAX)));
    setrlimit(Resource::Stack, Rlimit { current, maximum })?;
    seccomp::apply()
}

/// Sets the soft and the hard limit to `most`, or to the present hard limit if that is lower.
fn lower_limit(resource: Resource, most: u64) -> rustix::io::Result<()> {
    let allowed = getrlimit(resource).maximum.unwrap_or(u64::MAX);
    let limit = Some(most.min(allowed));
    setrlimit(
        resource,
        Rlimit {
            current: limit,
            maximum: limit,
        },
    )
}

/// Fails if the bot's program is not installed. The bot has passed its trial on some worker, so
/// that is this worker's fault and not the bot's.
fn ensure_installed(recipe: &Recipe) -> anyhow::Result<()> {
    let Some(program) = recipe.command.first() else {
        return Ok(());
    };
    ensure!(
        is_installed(program) || !is_the_systems(program),
        "this worker has no {program}; give all workers the same toolchains"
    );
    Ok(())
}

fn is_installed(program: &str) -> bool {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&search_path).any(|folder| folder.join(program).exists())
}

/// Whether it is up to the worker, and not to the bot, what a program's name leads to.
fn is_the_systems(program: &str) -> bool {
    let path = Path::new(program);
    let is_plain =
        path.is_absolute() && !path.components().any(|part| part == Component::ParentDir);
    let is_the_bots = ["/proc", "/dev", WORK]
        .iter()
        .any(|folder| path.starts_with(folder));
    !program.contains('/') || (is_plain && !is_the_bots)
}

/// Runs the build. If it succeeds, writes an archive of the folder to stdout.
fn build(recipe: &Recipe, disk_bytes: u64) -> anyhow::Result<u8> {
    scripts::repair(Path::new("."))?;
    let mut shell = Command::new("sh");
    shell.args(["-c", &recipe.build]);
    shell.stdin(Stdio::null()).stdout(io::stderr());
    let status = run_to_end(&mut shell)?;
    if status != 0 {
        return Ok(status);
    }
    ensure!(
        bytes_of_a_copy(Path::new(".")) <= disk_bytes,
        "a copy of what the build left would pass {} MiB of disk",
        disk_bytes >> 20
    );
    let built = Recipe {
        command: recipe.command.clone(),
        build: String::new(),
    };
    bundle::pack_built(Path::new("."), &built, io::stdout().lock())
        .context("cannot pack what the build left")?;
    Ok(0)
}

/// Holes and hard links take no room in the folder, but would in the copy that each match gets.
fn bytes_of_a_copy(folder: &Path) -> u64 {
    let mut bytes = 0_u64;
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        if let Ok(metadata) = entry.metadata() {
            bytes = bytes.saturating_add(metadata.len().next_multiple_of(PAGE_BYTES));
        }
    }
    bytes
}

/// Runs a command, reaping orphans meanwhile, and returns its status as a shell would.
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

/// Renames the bot's folder, from which a directory bot learns its name. The old path becomes a
/// link, since the build may have recorded it.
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
    let launch = Launch::Directory {
        path: ".".into(),
        run_timeout: DIRECTORY_RUN_TIMEOUT,
    };
    let mut bot = Bot::start(&launch, None)?;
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
