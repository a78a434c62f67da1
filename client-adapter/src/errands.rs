//! What the adapter does in place of playing: `--submit`, `--log`, and saving a token.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use indicatif::{ProgressBar, ProgressStyle};
use matchline_bot_process::bundle::{self, Recipe, SizeLimits};
use matchline_protocol::{Control, Dialler, ServerFailure, ServerLine};

use crate::account::log_in;
use crate::advice::Advice;
use crate::connection::Connection;
use crate::options::{Errand, Options};
use crate::output::say;

/// In base64, it fits the shortest line that a server may allow.
const BYTES_A_LINE: usize = 192;
const BYTES_A_WRITE: usize = 256 * BYTES_A_LINE;

pub async fn run(errand: Errand, options: &Options) -> Result<ExitCode, ServerFailure> {
    let dialler = Dialler::new(&options.server)?;
    let mut server = Connection::open(&dialler).await?;
    // A server that hosts no bots says so before any name is registered.
    let terms = if matches!(errand, Errand::SaveToken) {
        Control::new("ok")
    } else {
        server.ask("@hosting").await?
    };
    log_in(
        &mut server,
        &dialler.identity(),
        options,
        &mut Advice::default(),
    )
    .await?;
    let status = match errand {
        Errand::Submit { folder, recipe } => {
            submit(&mut server, options.game(), &folder, &recipe, &terms).await?
        }
        Errand::SaveToken => ExitCode::SUCCESS,
        Errand::Log(id) => {
            server.send(&format!("@log {id}"));
            hear(&mut server, "ok", |line| {
                writeln!(std::io::stdout(), "{line}")
            })
            .await?;
            ExitCode::SUCCESS
        }
    };
    server.quit().await;
    Ok(status)
}

async fn submit(
    server: &mut Connection,
    game: &str,
    folder: &Path,
    recipe: &Recipe,
    terms: &Control,
) -> Result<ExitCode, ServerFailure> {
    let limit = |key| {
        terms
            .field(key)
            .and_then(|bytes| bytes.parse().ok())
            .context("the server names no limits")
    };
    let limits = SizeLimits {
        packed_bytes: limit("upload_bytes")?,
        unpacked_bytes: limit("disk_bytes")?,
    };
    let packed = bundle::pack(folder, recipe, limits)?;
    let tell = |line: &str| writeln!(std::io::stderr(), "{line}");
    server.send(&format!("@submit {game} {}", packed.len()));
    hear(server, "send", tell).await?;
    say(format_args!(
        "uploading {} KiB",
        packed.len().div_ceil(1024)
    ));
    upload(server, &packed).await?;
    let verdict = hear(server, "ok", tell)
        .await
        .map_err(|failure| match failure {
            ServerFailure::Lost(_) => {
                anyhow!("the connection was lost before the verdict; hand in the same folder again")
                    .into()
            }
            refusal => refusal,
        })?;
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

/// Reads up to the control line with this word, and shows the `@info` lines on the way. A build may
/// take minutes.
async fn hear(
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
