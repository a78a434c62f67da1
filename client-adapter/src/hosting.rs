//! The tasks about hosted bots, which the adapter does in place of playing: `--submit`,
//! `--restore`, `--verdict`, `--log` and `--languages`.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use indicatif::{ProgressBar, ProgressStyle};
use matchline_bot_process::bundle::{self, Packed, Recipe, SizeLimits};
use matchline_protocol::{Control, ServerFailure, ServerLine};

use crate::account::log_in;
use crate::connection::Connection;
use crate::options::{HostingTask, Options};
use crate::output::say;

/// In base64, this many bytes fit the shortest line limit that a server may have.
const BYTES_A_LINE: usize = 192;
const BYTES_A_WRITE: usize = 256 * BYTES_A_LINE;

pub async fn run(task: HostingTask, options: &Options) -> Result<ExitCode, ServerFailure> {
    let dialler = options.dialler()?;
    let mut server = Connection::open(&dialler).await?;
    // `@hosting` comes first, so that a server that hosts no bots refuses before any name is
    // registered.
    let hosting = server.ask("@hosting").await?;
    log_in(&mut server, &dialler, options).await?;
    let print = |line: &str| writeln!(std::io::stdout(), "{line}");
    let status = match task {
        HostingTask::Submit { folder, recipe } => {
            submit(&mut server, options.game(), &folder, &recipe, &hosting).await?
        }
        HostingTask::Restore(version) => {
            server.send(&format!("@restore {} {version}", options.game()));
            await_verdict(&mut server).await?
        }
        HostingTask::Log(id) => {
            server.send(&format!("@log {id}"));
            read_until(&mut server, "ok", print).await?;
            ExitCode::SUCCESS
        }
        HostingTask::Verdict(version) => {
            let version = version.map(|number| number.to_string()).unwrap_or_default();
            server.send(&format!("@verdict {} {version}", options.game()));
            let verdict = read_until(&mut server, "ok", print).await?;
            print(verdict.fields()).context("cannot write the verdict to stdout")?;
            ExitCode::SUCCESS
        }
        HostingTask::Languages => {
            server.send("@languages");
            read_until(&mut server, "ok", print).await?;
            ExitCode::SUCCESS
        }
    };
    server.quit().await;
    Ok(status)
}

/// `hosting` is the server's answer to `@hosting`, which names its size limits.
async fn submit(
    server: &mut Connection,
    game: &str,
    folder: &Path,
    recipe: &Recipe,
    hosting: &Control,
) -> Result<ExitCode, ServerFailure> {
    let limit = |key| {
        hosting
            .field(key)
            .and_then(|bytes| bytes.parse().ok())
            .context("the server names no limits")
    };
    let limits = SizeLimits {
        packed_bytes: limit("upload_bytes")?,
        unpacked_bytes: limit("disk_bytes")?,
    };
    let Packed { archive, omissions } = bundle::pack(folder, recipe, limits)?;
    for sentence in omissions {
        say(sentence);
    }
    server.send(&format!("@submit {game} {}", archive.len()));
    read_until(server, "send", print_to_stderr).await?;
    let kilobytes = archive.len().div_ceil(1024);
    say(format_args!("uploading {kilobytes} KiB"));
    upload(server, &archive).await?;
    await_verdict(server).await
}

fn print_to_stderr(line: &str) -> std::io::Result<()> {
    writeln!(std::io::stderr(), "{line}")
}

async fn await_verdict(server: &mut Connection) -> Result<ExitCode, ServerFailure> {
    let verdict = match read_until(server, "ok", print_to_stderr).await {
        Err(ServerFailure::Lost(_)) => {
            let text = "the connection was lost before the verdict; --verdict asks for it";
            return Err(anyhow!(text).into());
        }
        verdict => verdict?,
    };
    writeln!(std::io::stdout(), "{}", verdict.fields())
        .context("cannot write the verdict to stdout")?;
    Ok(if verdict.field("status") == Some("ready") {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

async fn upload(server: &mut Connection, packed: &[u8]) -> Result<(), ServerFailure> {
    let style = ProgressStyle::with_template("{bar:30} {bytes}/{total_bytes}, {eta} left")
        .context("a bad template")?;
    let bar = ProgressBar::new(packed.len() as u64).with_style(style);
    for piece in packed.chunks(BYTES_A_WRITE) {
        for line in piece.chunks(BYTES_A_LINE) {
            server.send(&BASE64_STANDARD.encode(line));
        }
        server.drain().await?;
        bar.inc(piece.len() as u64);
    }
    bar.finish_and_clear();
    Ok(())
}

/// Reads up to the control line with this word, and shows the `@info` lines on the way. There is no
/// time limit, since a build may take minutes.
async fn read_until(
    server: &mut Connection,
    word: &str,
    show: impl Fn(&str) -> std::io::Result<()>,
) -> Result<Control, ServerFailure> {
    loop {
        let ServerLine::Control(line) = server.next().await.ok_or_else(ServerFailure::lost)? else {
            continue;
        };
        match line.word() {
            "info" => show(line.field("text").unwrap_or_default())
                .context("cannot print what the server says")?,
            "error" => return Err(ServerFailure::Refused(line)),
            heard if heard == word => return Ok(line),
            _ => {}
        }
    }
}
