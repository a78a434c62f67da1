//! Takes an archive in, from an author or from the organiser.

use anyhow::{Context, anyhow, bail, ensure};
use matchline_bot_process::bundle;
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::notices::{Notices, notices};
use super::storage::{StorageTurn, plan_discards};
use crate::games::Game;
use crate::hosting::Version;
use crate::server::hosting::spool::{NoRoom, Spool, SpooledArchive};
use crate::server::services::Services;

/// A version that is ready or has failed, with the log of its build and its trial.
#[derive(Serialize, Deserialize)]
pub struct JudgedVersion {
    pub version: Version,
    pub log: String,
    pub notices: Notices,
}

/// Makes the checks that do not need the archive itself, so that no upload is sent in vain.
pub async fn check_upload(
    services: &Services,
    game: &Game,
    name: &Name,
    bytes: u64,
) -> anyhow::Result<()> {
    check_author(services, game, name, bytes)?;
    ensure!(
        Spool::fits(services.config.data(), bytes)?,
        NoRoom::on_disk()
    );
    plan_discards(services, name, bytes, bytes).await.map(drop)
}

fn check_author(services: &Services, game: &Game, name: &Name, bytes: u64) -> anyhow::Result<()> {
    let hosting = &services.config.hosting;
    hosting.ensure_on()?;
    ensure!(
        !name.is_reserved(),
        "{name} is one of the server's own names; choose another"
    );
    if let Some(objection) = game.objection_to(name.as_str()) {
        bail!(objection);
    }
    let most = hosting.size_limits().packed_bytes;
    ensure!(
        bytes <= most,
        "an upload may have {} MiB; leave out what the bot does not need",
        most >> 20
    );
    services.versions.check_backlog(name)
}

/// Checks an archive, and queues it for its build. Ready when the new version is stored. It counts
/// as handed in at the moment of this call, however long it then waits for other uploads.
pub async fn accept_upload(
    services: &Services,
    game: &Game,
    name: &Name,
    archive: SpooledArchive,
) -> anyhow::Result<Version> {
    let arrival = services.versions.note_arrival(game.name, name);
    let most_bytes = services.config.hosting.size_limits().unpacked_bytes;
    let copy = archive.clone();
    let inspected = services
        .upload_pool
        .run(move || copy.read_with(|file| bundle::inspect(file, most_bytes)))
        .await
        .context("the server failed; its log says how")?;
    let recipe = inspected.context("the archive is refused")?;
    ensure!(
        game.tooling.directory_bots || !recipe.command.is_empty(),
        "a {} bot needs a command; end the line with -- COMMAND, as it runs in the bot's folder",
        game.name
    );
    let turn = StorageTurn::take(services).await;
    if let Some(latest) = services.versions.repeated(game.name, name, &archive.digest) {
        return Ok(latest);
    }
    // Other uploads of the same account may have come in meanwhile.
    check_author(services, game, name, archive.bytes)?;
    turn.store(name, &archive).await?;
    let author = services.coordinator.register_author(name);
    let is_directory = recipe.command.is_empty();
    let (version, receipt) = arrival.add(author, &archive, is_directory);
    receipt.stored_or_lost().await.map_err(|why| anyhow!(why))?;
    Ok(version)
}

/// Waits until the version is ready or has failed. `on_setback` hears each new reason for which its
/// build was cut short.
pub async fn await_verdict(
    services: &Services,
    version: &Version,
    on_setback: impl FnMut(&str),
) -> anyhow::Result<JudgedVersion> {
    let version = services.versions.await_verdict(version, on_setback).await;
    let notices = notices(services, &version).await?;
    services
        .read(|reader| {
            let log = reader.version_log(&version.key())?;
            Ok(JudgedVersion {
                version,
                log,
                notices,
            })
        })
        .await
}
