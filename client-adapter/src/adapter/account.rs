//! Logs in, and registers the name on its first use.

use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use matchline_adapter::{create_private_dir, private_file};
use matchline_protocol::Name;

use crate::advice::Advice;
use crate::connection::Connection;
use crate::failure::Failure;
use crate::options::Options;
use crate::say;

const TOKENS_TRIED: usize = 5;

pub async fn log_in(
    server: &mut Connection,
    identity: &str,
    options: &Options,
    advice: &mut Advice,
) -> Result<(), Failure> {
    let Some(name) = &options.name else { return Ok(()) };
    if options.guest {
        return server.ask(&format!("@login {name}")).await.map(drop);
    }
    if server.is_exposed {
        advice.say_once(
            "exposed",
            "warning: your token crosses the network in the clear; add --tls --fingerprint, or use --guest",
        );
    }
    if let Some(token) = std::env::var("MATCHLINE_TOKEN").ok().as_deref().and_then(|text| tokens(text).next()) {
        return with_token(server, name, token).await;
    }
    let path = token_path(identity, name)?;
    let (mut file, kept) = open(&path).with_context(|| {
        format!(
            "cannot keep a token in {}; set MATCHLINE_CONFIG_DIR to a writable folder, or use --guest",
            path.display()
        )
    })?;
    // A refused token may be from an earlier server at the same address, so the name may well be free.
    for token in tokens(&kept).take(TOKENS_TRIED) {
        match with_token(server, name, token).await {
            Err(Failure::Refused(error)) if error.field("code") == Some("bad-token") => {}
            done => return done,
        }
    }
    let registered = server.ask(&format!("@register {name}")).await.map_err(|failure| match failure {
        Failure::Refused(_) if !failure.may_pass() => {
            let (error, path) = (failure.into_error(), path.display());
            let or_else = if options.tournament.is_some() { "" } else { ", or play unrated with --guest" };
            anyhow!("{error}\nGive a token in MATCHLINE_TOKEN or in {path}{or_else}.").into()
        }
        passing => passing,
    })?;
    // Earlier tokens stay in the file, in case their server comes back.
    let saved = writeln!(file, "\n{}", registered.field("token").unwrap_or_default()).and_then(|()| file.sync_all());
    saved.with_context(|| format!("cannot save the token in {}; ask the organiser for a new one", path.display()))?;
    say(format_args!("registered {name}; its token is in {}", path.display()));
    Ok(())
}

async fn with_token(server: &mut Connection, name: &Name, token: &str) -> Result<(), Failure> {
    server.ask(&format!("@login {name} {token}")).await.map(drop)
}

/// The newest first.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn token_path(server: &str, name: &Name) -> anyhow::Result<PathBuf> {
    let folder = std::env::var_os("MATCHLINE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::config_dir()?.join("matchline")));
    let folder =
        folder.context("there is no config folder to keep a token in; set MATCHLINE_CONFIG_DIR, or use --guest")?;
    Ok(folder.join("tokens").join(server).join(format!("{}.token", name.as_str().to_ascii_lowercase())))
}

/// The lock makes a second adapter with the same new name wait for the first one's token.
fn open(path: &std::path::Path) -> std::io::Result<(File, String)> {
    path.parent().map(create_private_dir).transpose()?;
    let (mut file, mut kept) = (private_file().read(true).append(true).create(true).open(path)?, String::new());
    file.lock()?;
    file.read_to_string(&mut kept)?;
    Ok((file, kept))
}
