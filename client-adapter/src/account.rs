//! Logs in, and registers the name on its first use.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use matchline_bot_process::{create_private_dir, private_file};
use matchline_protocol::Name;
use matchline_protocol::ServerFailure;

use crate::advice::Advice;
use crate::connection::Connection;
use crate::options::Options;
use crate::output::say;

const TOKENS_TRIED: usize = 5;
/// Waiting for the lock on a token's file would block the thread, and so the job that holds it.
static ONE_JOB_AT_A_TIME: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

pub async fn log_in(
    server: &mut Connection,
    identity: &str,
    options: &Options,
    advice: &mut Advice,
) -> Result<(), ServerFailure> {
    let Some(name) = &options.name else {
        return Ok(());
    };
    if options.guest {
        server.ask(&format!("@login {name}")).await?;
        return Ok(());
    }
    if server.is_exposed {
        advice.say_once(
            "exposed",
            "warning: your token crosses the network in the clear; add --tls --fingerprint, or \
             use --guest",
        );
    }
    if options.token.is_none()
        && let Some(token) = std::env::var("MATCHLINE_TOKEN")
            .ok()
            .as_deref()
            .and_then(|text| tokens(text).next())
    {
        return with_token(server, name, token).await;
    }
    let _turn = ONE_JOB_AT_A_TIME.lock().await;
    let path = token_path(identity, name)?;
    let (mut file, kept) = open(&path).with_context(|| {
        format!(
            "cannot keep a token in {}; set MATCHLINE_CONFIG_DIR to a writable folder, or use \
             --guest",
            path.display()
        )
    })?;
    let new_token = match enter(server, name, &kept, &path, options).await {
        Ok(Some(token)) => token,
        Ok(None) => return Ok(()),
        Err(failure) => {
            if kept.is_empty() {
                // An empty file that stays does no harm.
                let _ = std::fs::remove_file(&path);
            }
            return Err(failure);
        }
    };
    // Earlier tokens stay in the file, in case their server comes back.
    let saved = writeln!(file, "\n{new_token}").and_then(|()| file.sync_all());
    saved.with_context(|| {
        format!(
            "cannot save the token in {}; ask the organiser for a new one",
            path.display()
        )
    })?;
    let deed = if options.token.is_some() {
        "logged in as"
    } else {
        "registered"
    };
    say(format_args!(
        "{deed} {name}; its token is in {}",
        path.display()
    ));
    Ok(())
}

/// Returns the token that let it in, if that is not among those `kept` in `path`.
async fn enter(
    server: &mut Connection,
    name: &Name,
    kept: &str,
    path: &Path,
    options: &Options,
) -> Result<Option<String>, ServerFailure> {
    if let Some(given) = &options.token {
        let token = tokens(given)
            .next()
            .context("--token has no token in it; copy it again")?;
        with_token(server, name, token).await?;
        return Ok((tokens(kept).next() != Some(token)).then(|| token.into()));
    }
    // A refused token may be from an earlier server at the same address, so the name may well be
    // free.
    for token in tokens(kept).take(TOKENS_TRIED) {
        match with_token(server, name, token).await {
            Err(ServerFailure::Refused(error)) if error.field("code") == Some("bad-token") => {}
            done => return done.map(|()| None),
        }
    }
    let registered =
        server
            .ask(&format!("@register {name}"))
            .await
            .map_err(|failure| match failure {
                ServerFailure::Refused(_) if !failure.may_pass() => {
                    let error = failure.into_error();
                    let path = path.display();
                    let or_else = if options.tournament.is_some() {
                        ""
                    } else {
                        ", or play unrated with --guest"
                    };
                    anyhow!(
                    "{error}\nGive a token with --token, in MATCHLINE_TOKEN or in {path}{or_else}."
                )
                .into()
                }
                passing => passing,
            })?;
    Ok(Some(registered.field("token").unwrap_or_default().into()))
}

async fn with_token(
    server: &mut Connection,
    name: &Name,
    token: &str,
) -> Result<(), ServerFailure> {
    server
        .ask(&format!("@login {name} {token}"))
        .await
        .map(drop)
}

/// The tokens in a file or variable, the newest first.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
}

fn token_path(server: &str, name: &Name) -> anyhow::Result<PathBuf> {
    let folder = std::env::var_os("MATCHLINE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::config_dir()?.join("matchline")));
    let folder = folder.context(
        "there is no config folder to keep a token in; set MATCHLINE_CONFIG_DIR, or use --guest",
    )?;
    Ok(folder
        .join("tokens")
        .join(server)
        .join(format!("{}.token", name.as_str().to_ascii_lowercase())))
}

/// The lock makes a second adapter with the same new name wait for the first one's token.
fn open(path: &Path) -> std::io::Result<(File, String)> {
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
            let mut kept = String::new();
            file.read_to_string(&mut kept)?;
            return Ok((file, kept));
        }
    }
}
