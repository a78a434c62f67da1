//! Takes an archive in, from an author or from the organiser.

use anyhow::{Context, anyhow, bail, ensure};
use matchline_bot_process::bundle;
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::notices::{Notices, notices};
use crate::games::Game;
use crate::hosting::{Bundle, Version};
use crate::server::services::Services;

/// A version that is ready or has failed, with the log of its build and its trial.
#[derive(Serialize, Deserialize)]
pub struct JudgedVersion {
    pub version: Version,
    pub log: String,
    pub notices: Notices,
}

/// Makes the checks that do not need the archive itself.
pub fn check_upload(
    services: &Services,
    game: &Game,
    name: &Name,
    bytes: u64,
) -> anyhow::Result<()> {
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
    services
        .versions
        .check_room(name, bytes, hosting.account_megabytes)
}

/// Checks an archive, and queues it for its build. Ready when the new version is stored.
pub async fn accept_upload(
    services: &Services,
    game: &Game,
    name: &Name,
    archive: Vec<u8>,
) -> anyhow::Result<Version> {
    let most_bytes = services.config.hosting.size_limits().unpacked_bytes;
    let inspect = move || {
        let recipe = bundle::inspect(&archive, most_bytes)?;
        anyhow::Ok((recipe, Bundle::new(archive.into())))
    };
    let inspected = services
        .upload_pool
        .run(inspect)
        .await
        .context("the server failed; its log says how")?;
    let (recipe, bundle) = inspected.context("the archive is refused")?;
    ensure!(
        game.tooling.directory_bots || !recipe.command.is_empty(),
        "a {} bot needs a command; end the line with -- COMMAND, as it runs in the bot's folder",
        game.name
    );
    // Other uploads of the same account may have come in meanwhile.
    check_upload(services, game, name, bundle.bytes.len() as u64)?;
    let author = services.coordinator.register_author(name);
    let is_directory = recipe.command.is_empty();
    let (version, receipt) = services
        .versions
        .add(game.name, author, bundle, is_directory);
    receipt.stored_or_lost().await.map_err(|why| anyhow!(why))?;
    Ok(version)
}

pub async fn await_verdict(
    services: &Services,
    version: &Version,
) -> anyhow::Result<JudgedVersion> {
    let version = services.versions.await_verdict(version).await;
    let notices = notices(services, &version).await?;
    services
        .read(|reader| {
            let log = reader.version_log(&version)?;
            Ok(JudgedVersion {
                version,
                log,
                notices,
            })
        })
        .await
}
