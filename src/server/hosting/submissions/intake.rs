//! Takes an archive in, from an author or from the organiser.

use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use matchline_bot_process::bundle::{self, SizeLimits};
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::notices::{Notices, notices};
use super::storage::{StorageTurn, plan_discards};
use crate::access::Viewer;
use crate::games::Game;
use crate::hosting::{Version, VersionContents};
use crate::server::hosting::spool::{BlockingSpool, NoRoom, Spool, SpooledArchive};
use crate::server::services::Services;
use crate::store::Reader;
use crate::upload::{Format, Repacked, repack};

/// A version that is ready or has failed, with the log of its build and its trial.
#[derive(Serialize, Deserialize)]
pub struct JudgedVersion {
    pub version: Version,
    pub log: String,
    pub notices: Notices,
}

/// Who hands a bot in.
#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    Author,
    /// The author is registered if need be.
    Organiser,
}

#[derive(Debug, thiserror::Error)]
#[error("an account may upload {0} times an hour; wait a little")]
pub struct TooManyUploads(NonZeroU32);

/// Makes the checks that do not need the archive itself, so that no upload of an author's is sent
/// in vain. If they pass, it counts against the uploads of this hour.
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
    plan_discards(services, name, bytes, bytes).await?;
    let most = services.config.hosting.uploads_per_hour;
    ensure!(
        services.uploads.check_key(name).is_ok(),
        TooManyUploads(most)
    );
    Ok(())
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
    game: &'static Game,
    name: &Name,
    (upload, format): (SpooledArchive, Format),
    sender: Sender,
) -> anyhow::Result<Version> {
    let arrival = services.versions.note_arrival(game.name, name);
    let limits = services.config.hosting.size_limits();
    let folder = services.config.data().to_owned();
    let checking = move || check_archive(upload, format, game, limits, &folder);
    let (archive, contents) = services
        .upload_pool
        .run(checking)
        .await
        .context("the server failed; its log says how")?
        .context("the upload is refused")?;
    let turn = StorageTurn::take(services).await;
    ensure!(
        sender == Sender::Organiser || services.coordinator.identity(name).is_some(),
        "{name} has been banned or erased"
    );
    if let Some(latest) = services.versions.repeated(game.name, name, &archive.digest) {
        return Ok(latest);
    }
    // Other uploads of the same account may have come in meanwhile.
    check_author(services, game, name, archive.bytes)?;
    let author = services.coordinator.register_author(name)?;
    turn.store(name, &archive).await?;
    let (version, receipt) = arrival.add(author, &archive, contents);
    receipt.stored_or_lost().await.map_err(|why| anyhow!(why))?;
    Ok(version)
}

/// Whichever way it came, what is stored has passed the same inspection. It blocks.
fn check_archive(
    upload: SpooledArchive,
    format: Format,
    game: &Game,
    limits: SizeLimits,
    folder: &Path,
) -> anyhow::Result<(SpooledArchive, VersionContents)> {
    let mut spool = BlockingSpool::new(folder)?;
    let left_out = match upload.read_with(|file| repack(file, format, game, limits, &mut spool))? {
        Repacked::AsItIs(contents) => {
            return Ok((upload, VersionContents::new(contents, Vec::new())));
        }
        Repacked::Written { left_out } => left_out,
    };
    let archive = spool.finish();
    let contents = archive.read_with(|file| bundle::inspect(file, limits.unpacked_bytes))?;
    Ok((archive, VersionContents::new(contents, left_out)))
}

/// Hands an earlier version in again. It becomes a new one, since deadlines go by when a version
/// came.
pub async fn restore(
    services: &Services,
    game: &'static Game,
    name: &Name,
    number: u32,
    sender: Sender,
) -> anyhow::Result<Version> {
    let earlier = services.versions.get(game.name, name, number);
    let earlier =
        earlier.with_context(|| format!("{name}'s {} bot has no version {number}", game.name))?;
    earlier.ensure_files()?;
    if sender == Sender::Author {
        check_upload(services, game, name, 0).await?;
    }
    let folder = services.config.data().to_owned();
    let copy = move || {
        let mut spool = BlockingSpool::new(&folder)?;
        std::io::copy(
            &mut Reader::open(&folder)?.archive(&earlier.sha256)?,
            &mut spool,
        )?;
        anyhow::Ok(spool.finish())
    };
    let archive = services.upload_pool.run(copy).await;
    let archive = archive.context("the server failed; its log says how")??;
    accept_upload(services, game, name, (archive, Format::Archive), sender).await
}

/// Waits until the version is ready or has failed. `on_setback` hears each new reason for which its
/// build was cut short.
pub async fn await_verdict(
    services: &Services,
    version: &Version,
    on_setback: impl FnMut(&str),
) -> anyhow::Result<JudgedVersion> {
    let version = services.versions.await_verdict(version, on_setback).await?;
    let notices = notices(services, &version).await?;
    services
        .read(|reader| {
            let log = reader.version_log(&version.key(), &Viewer::owner())?;
            Ok(JudgedVersion {
                version,
                log,
                notices,
            })
        })
        .await
}
