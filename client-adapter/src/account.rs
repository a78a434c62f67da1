//! Logs in, and registers the name on its first use.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use matchline_bot_process::{create_private_dir, private_file};
use matchline_protocol::{Dialler, Name, ServerFailure};

use crate::connection::Connection;
use crate::options::Options;
use crate::output::say;

/// How many of the saved tokens are tried, the newest first.
const TOKENS_TRIED: usize = 5;
/// Jobs log in one at a time. Waiting for the lock on a token's file blocks the only thread, so the
/// job that holds that lock could never release it.
static ONE_JOB_AT_A_TIME: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

pub async fn log_in(
    server: &mut Connection,
    dialler: &Dialler,
    options: &Options,
) -> Result<(), ServerFailure> {
    let Some(name) = &options.name else {
        return Ok(());
    };
    if options.guest {
        server.ask(&format!("@login {name}")).await?;
        return Ok(());
    }
    if options.token.is_none()
        && let Ok(variable) = std::env::var("MATCHLINE_TOKEN")
        && let Some(token) = tokens(&variable).next()
    {
        return log_in_with_token(server, name, token).await;
    }
    let _only_job = ONE_JOB_AT_A_TIME.lock().await;
    let path = token_path(dialler, name)?;
    let shown = path.display();
    let (mut file, saved_tokens) = open_token_file(&path).with_context(|| {
        format!(
            "cannot keep a token in {shown}; set MATCHLINE_CONFIG_DIR to a writable folder, or use \
             --guest"
        )
    })?;
    let new_token = match log_in_or_register(server, name, &saved_tokens, &path, options).await {
        Ok(Some(token)) => token,
        Ok(None) => return Ok(()),
        Err(failure) => {
            if saved_tokens.is_empty() {
                // An empty file that stays does no harm.
                let _ = std::fs::remove_file(&path);
            }
            return Err(failure);
        }
    };
    // Earlier tokens stay in the file, in case their server comes back.
    let saved = writeln!(file, "\n{new_token}").and_then(|()| file.sync_all());
    saved.with_context(|| {
        format!("cannot save the token in {shown}; ask the organiser for a new one")
    })?;
    let outcome = if options.token.is_some() {
        "logged in as"
    } else {
        "registered"
    };
    say(format_args!("{outcome} {name}; its token is in {shown}"));
    Ok(())
}

/// Returns the token that worked, if it has yet to be saved in `path`.
async fn log_in_or_register(
    server: &mut Connection,
    name: &Name,
    saved_tokens: &str,
    path: &Path,
    options: &Options,
) -> Result<Option<String>, ServerFailure> {
    if let Some(given) = &options.token {
        let token = tokens(given)
            .next()
            .context("--token has no token in it; copy it again")?;
        log_in_with_token(server, name, token).await?;
        let is_saved = tokens(saved_tokens).next() == Some(token);
        return Ok(if is_saved { None } else { Some(token.into()) });
    }
    // A refused token may be from an earlier server at the same address, so the name may well be
    // free.
    for token in tokens(saved_tokens).take(TOKENS_TRIED) {
        match log_in_with_token(server, name, token).await {
            Err(ServerFailure::Refused(error)) if error.field("code") == Some("bad-token") => {}
            done => return done.map(|()| None),
        }
    }
    match server.ask(&format!("@register {name}")).await {
        Ok(registered) => Ok(Some(registered.field("token").unwrap_or_default().into())),
        Err(failure @ ServerFailure::Refused(_)) if !failure.is_temporary() => {
            let error = failure.into_error();
            let path = path.display();
            let mut advice = format!(
                "If the organiser gave you a link, --join that. Or give a token with --token, in \
                 MATCHLINE_TOKEN or in {path}"
            );
            if options.tournament.is_none() {
                advice += ", or play unrated with --guest";
            }
            Err(anyhow!("{error}\n{advice}.").into())
        }
        Err(failure) => Err(failure),
    }
}

async fn log_in_with_token(
    server: &mut Connection,
    name: &Name,
    token: &str,
) -> Result<(), ServerFailure> {
    server.ask(&format!("@login {name} {token}")).await?;
    Ok(())
}

/// The tokens in a file or variable, the newest first.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
}

fn token_path(dialler: &Dialler, name: &Name) -> anyhow::Result<PathBuf> {
    let file = format!("{}.token", name.as_str().to_ascii_lowercase());
    Ok(dialler.token_folder()?.join(file))
}

/// Opens and locks the file, and also returns its text. The lock makes a second adapter with the
/// same new name wait for the first one's token.
fn open_token_file(path: &Path) -> std::io::Result<(File, String)> {
    if let Some(folder) = path.parent() {
        create_private_dir(folder)?;
    }
    loop {
        let mut file = private_file()
            .read(true)
            .append(true)
            .create(true)
            .open(path)?;
        file.lock()?;
        // The first adapter deletes the file if it was refused.
        if path.exists() {
            let mut saved_tokens = String::new();
            file.read_to_string(&mut saved_tokens)?;
            return Ok((file, saved_tokens));
        }
    }
}
