//! The commands about hosted bots: `hosting`, `languages`, `submit`, `restore`, `verdict`, `log`
//! and `worker`.

use std::fmt::Display;
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use matchline_protocol::{Control, Name};
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;

use super::client::Client;
use super::inbox::Violation;
use super::keep_alive::pinging;
use super::play_request::find_game;
use crate::hosting::{NO_LANGUAGES, Version, WORKER_PROTOCOL};
use crate::net::Pass;
use crate::server::coordinator::Message;
use crate::server::hosting::spool::Spool;
use crate::server::hosting::submissions::{self, Sender, TooManyUploads};
use crate::server::services::INPUT_BLOCK_BYTES;
use crate::upload::Format;

/// The time allowed for each block of an upload. It comes to about 2 KB a second.
const BLOCK_TIME: Duration = Duration::from_secs(120);

fn refusal(why: impl Display) -> Control {
    Control::error("hosting", format!("{why:#}"))
}

fn upload_refusal(why: anyhow::Error) -> Control {
    if why.is::<TooManyUploads>() {
        Control::error("too-many-uploads", why)
    } else {
        refusal(why)
    }
}

pub fn limits(client: &Client) -> Result<Control, Control> {
    let hosting = &client.services.config.hosting;
    hosting.ensure_on().map_err(refusal)?;
    let limits = hosting.size_limits();
    Ok(Control::new("ok")
        .with("upload_bytes", limits.packed_bytes)
        .with("disk_bytes", limits.unpacked_bytes))
}

pub fn languages(client: &mut Client) -> Result<Control, Control> {
    client
        .services
        .config
        .hosting
        .ensure_on()
        .map_err(refusal)?;
    let languages = client.services.slot_pool.languages();
    if languages.is_empty() {
        client.explain(NO_LANGUAGES);
    }
    for language in &languages {
        let line = Control::new("info")
            .with("language", &language.toolchain.name)
            .with("version", &language.toolchain.version)
            .with("everywhere", language.everywhere);
        client.tell(&line.text(language));
    }
    Ok(Control::new("ok").with("count", languages.len()))
}

fn account(client: &Client) -> Result<Name, Control> {
    match client.presence.name() {
        Some(name) if client.presence.is_registered() => Ok(name.clone()),
        _ => Err(refusal(
            "hosted bots belong to registered names; register, or log in with a token",
        )),
    }
}

pub async fn submit(
    client: &mut Client,
    game: &str,
    bytes: u64,
    is_gzip: bool,
) -> Result<Control, Control> {
    let services = client.services.clone();
    let name = account(client)?;
    let game = find_game(game, &services.config.catalogue)?;
    services.check_storage()?;
    let checking = submissions::check_upload(&services, game, &name, bytes);
    pinging(&mut client.link, &services.uptime, checking)
        .await
        .map_err(upload_refusal)?;
    client.tell(&Control::new("send").with("bytes", bytes));
    let (spool, blocks) = receive(client, bytes as usize)
        .await
        .map_err(|description| {
            client.stop_reading(Violation::new("bad-upload", description));
            refusal("nothing of the upload is kept")
        })?;
    let archive = spool.finish().await.map_err(refusal)?;
    let format = if is_gzip {
        Format::GzippedArchive
    } else {
        Format::Archive
    };
    let upload = (archive, format);
    let accepting = submissions::accept_upload(&services, game, &name, upload, Sender::Author);
    let version = pinging(&mut client.link, &services.uptime, accepting)
        .await
        .map_err(refusal)?;
    drop(blocks);
    report_verdict(client, version).await
}

pub async fn restore(client: &mut Client, game: &str, number: u32) -> Result<Control, Control> {
    let services = client.services.clone();
    let name = account(client)?;
    let game = find_game(game, &services.config.catalogue)?;
    services.check_storage()?;
    let restoring = submissions::restore(&services, game, &name, number, Sender::Author);
    let version = pinging(&mut client.link, &services.uptime, restoring).await;
    report_verdict(client, version.map_err(upload_refusal)?).await
}

async fn report_verdict(client: &mut Client, version: Version) -> Result<Control, Control> {
    let services = client.services.clone();
    client.explain(format_args!(
        "Version {} is stored. Waiting for its build and its trial.",
        version.number
    ));
    if services.slot_pool.capacity() == 0 {
        client.explain(
            "No worker is connected at present. The build goes ahead when one is, also if you \
             leave.",
        );
    }
    let (news_sender, news) = mpsc::unbounded_channel();
    let on_setback = |why: &str| {
        let _ = news_sender.send(format!(
            "The build was cut short: {why}. It is tried again, also if you leave."
        ));
    };
    let waiting = submissions::await_verdict(&services, &version, on_setback);
    let verdict = while_connected(client, waiting, news)
        .await?
        .map_err(refusal)?;
    client.explain(&verdict.log);
    for notice in &verdict.notices.tournaments {
        client.tell(&notice.line());
    }
    for remark in &verdict.notices.remarks {
        client.explain(remark);
    }
    Ok(verdict.version.verdict_line())
}

/// Reads lines of base64. Until they are stored, they count against the client's address like game
/// lines.
async fn receive(client: &mut Client, bytes: usize) -> Result<(Spool, Vec<Pass>), &'static str> {
    let services = client.services.clone();
    let mut spool = Spool::new(services.config.data());
    let mut blocks = Vec::new();
    let mut bytes_left = bytes;
    let mut block = Vec::new();
    while bytes_left > 0 {
        let pass = services.input_gate.admit(client.link.origin());
        blocks.push(pass.map_err(|_| "has too many uploads under way from its address")?);
        let reading = async {
            while block.len() < bytes_left.min(INPUT_BLOCK_BYTES) {
                let line = poll_fn(|cx| {
                    let now = services.uptime.now();
                    client.flush(cx, now);
                    client.link.poll_line(cx, now)
                });
                let is_base64 = match line.await {
                    None => return Err("broke off its upload"),
                    Some(Ok(line)) if !line.is_empty() => {
                        BASE64_STANDARD.decode_vec(line, &mut block).is_ok()
                    }
                    Some(_) => false,
                };
                if !is_base64 || block.len() > bytes_left {
                    return Err("sent something other than the upload that it announced");
                }
            }
            Ok(())
        };
        services
            .uptime
            .timeout(BLOCK_TIME, reading)
            .await
            .ok_or("was too slow with its upload")??;
        spool.append(&block).await;
        bytes_left -= block.len();
        block.clear();
    }
    client.credit_reply();
    Ok((spool, blocks))
}

/// Waits for work that may take long, unless the session has to end first. The client is told
/// the `news` meanwhile.
async fn while_connected<T>(
    client: &mut Client,
    work: impl Future<Output = T>,
    mut news: mpsc::UnboundedReceiver<String>,
) -> Result<T, Control> {
    let mut work = pin!(work);
    poll_fn(|cx| {
        while let Poll::Ready(Some(text)) = news.poll_recv(cx) {
            client.explain(text);
        }
        let now = client.services.uptime.now();
        client.flush(cx, now);
        while let Some(message) = client.next_message(cx, None, now) {
            if let Message::Kick | Message::Closing = message {
                let description = "was sent away before its verdict; the version is stored, and \
                                   will still be built";
                client.stop_reading(Violation::new("shutdown", description));
            }
        }
        if client.ended().is_some() || client.link.poll_line(cx, now).is_ready() {
            let advice = "the verdict has not come yet; hand in the same folder again to hear it";
            return Poll::Ready(Err(refusal(advice)));
        }
        work.as_mut().poll(cx).map(Ok)
    })
    .await
}

/// Repeats the log of a build and its trial. Without a number, it is of the latest version.
pub async fn verdict(
    client: &mut Client,
    game: &str,
    number: Option<u32>,
) -> Result<Control, Control> {
    let services = client.services.clone();
    let name = account(client)?;
    let game = find_game(game, &services.config.catalogue)?.name;
    let latest = services.versions.latest(game, &name);
    let latest = latest
        .ok_or_else(|| refusal(format!("{name} has handed in no {game} bot")))?
        .number;
    let version = services.versions.get(game, &name, number.unwrap_or(latest));
    let version = version.ok_or_else(|| {
        refusal(format!(
            "{name}'s {game} bot has the versions 1 to {latest}"
        ))
    })?;
    let key = version.key();
    let viewer = client.presence.viewer();
    let reading = services.read(move |reader| reader.version_log(&key, &viewer));
    let log = pinging(&mut client.link, &services.uptime, reading)
        .await
        .map_err(refusal)?;
    client.explain(log);
    Ok(version.verdict_line())
}

pub async fn log(client: &mut Client, id: u64) -> Result<Control, Control> {
    let services = client.services.clone();
    let name = account(client)?;
    let absent = format!(
        "there is no log of {name}'s hosted bot in match {id}: it did not play there, is still \
         playing, or has played 500 matches since"
    );
    let viewer = client.presence.viewer();
    let reading = services.read(move |reader| reader.bot_log(&name, id, &viewer));
    let log = pinging(&mut client.link, &services.uptime, reading)
        .await
        .map_err(refusal)?;
    client.explain(log.ok_or_else(|| Control::error("unknown-match", absent))?);
    Ok(Control::new("ok").with("match", id))
}

/// Gives the connection to the pool of slots. On success, this sends the `@ok` itself.
pub async fn become_slot(client: &mut Client, token: &str, protocol: u32) -> Result<(), Control> {
    let services = client.services.clone();
    services.config.hosting.ensure_on().map_err(refusal)?;
    let origin = client.link.origin();
    let Some(revoked) = services.worker_tokens.admit(token) else {
        client.count_failed_login();
        let advice = "that is no worker's token here; `matchline worker-token` prints one";
        return Err(Control::error("bad-token", advice));
    };
    if protocol != WORKER_PROTOCOL {
        let advice = "the worker is of another release; install the server's";
        return Err(refusal(advice));
    }
    if let Some(mut transport) = client.link.take_transport() {
        let written = transport.write_all(b"@ok\n").await;
        let flushed = transport.flush().await;
        if written.is_ok() && flushed.is_ok() {
            services
                .slot_pool
                .connect(transport, origin.to_string(), revoked);
        }
    }
    Ok(())
}
