//! Puts archives into the store, within the limits on each account, on all of them and on the disk.
//! The files of old versions go to make room.

use anyhow::{anyhow, ensure};
use matchline_protocol::Name;
use tokio::sync::MutexGuard;

use crate::hosting::{Excess, Shortage, Version, choose_discards};
use crate::server::hosting::spool::{NoRoom, SpooledArchive};
use crate::server::services::Services;
use crate::store::{Change, HostedChange, Piece, version_needs};

/// An archive must leave this many times its size free, so that small ones are still taken once
/// large ones are refused.
const RESERVE_FACTOR: u64 = 16;
const LEAST_RESERVE_BYTES: u64 = 8 << 20;
const MOST_RESERVE_BYTES: u64 = 256 << 20;

/// The sole right to change which archives are stored and which versions are in play. Keep it until
/// the version that owns a new archive is known to [`crate::server::hosting::Versions`].
pub struct StorageTurn<'a> {
    services: &'a Services,
    _turn: MutexGuard<'a, ()>,
}

impl<'a> StorageTurn<'a> {
    pub async fn take(services: &'a Services) -> Self {
        Self {
            services,
            _turn: services.storage_turns.lock().await,
        }
    }

    /// Fails with [`NoRoom`] if the archive is refused. Any other error is the server's own.
    pub async fn store(&self, owner: &Name, archive: &SpooledArchive) -> anyhow::Result<()> {
        let Services {
            store, versions, ..
        } = self.services;
        let is_stored = versions.has_archive(&archive.digest);
        let disk_bytes = if is_stored { 0 } else { archive.bytes };
        for version in plan_discards(self.services, owner, archive.bytes, disk_bytes).await? {
            tracing::info!("the files of {} go, to make room", version.title());
            let discarded = versions.discard(version).stored_or_lost();
            discarded.await.map_err(|why| anyhow!(why))?;
        }
        // The version that had it may just have gone.
        if versions.has_archive(&archive.digest) {
            return Ok(());
        }
        for number in 0..archive.piece_count() {
            let piece = Piece {
                digest: archive.digest.clone(),
                number,
                chunks: archive.piece(number).await?,
            };
            if let Err(error) = self.store_piece(piece).await {
                let delete = HostedChange::DeleteArchive(archive.digest.clone());
                let deleted = store.submit(Change::Hosted(delete)).stored_or_lost();
                deleted.await.map_err(|why| anyhow!(why))?;
                return Err(error);
            }
        }
        Ok(())
    }

    /// Other programs may have filled the disk since the room was worked out.
    async fn store_piece(&self, piece: Piece) -> anyhow::Result<()> {
        let has_room = free_bytes(self.services).await? >= LEAST_RESERVE_BYTES;
        ensure!(
            has_room && self.services.store.try_piece(piece).await?,
            NoRoom::on_disk()
        );
        Ok(())
    }
}

/// The versions whose files must go before `owner` can have `bytes` more, of which `disk_bytes` are
/// not stored yet. Fails with [`NoRoom`] if too few may go.
pub async fn plan_discards(
    services: &Services,
    owner: &Name,
    bytes: u64,
    disk_bytes: u64,
) -> anyhow::Result<Vec<Version>> {
    let hosting = &services.config.hosting;
    let (own_bytes, all_bytes) = services.versions.stored_bytes(owner);
    let reserve = (RESERVE_FACTOR * disk_bytes).clamp(LEAST_RESERVE_BYTES, MOST_RESERVE_BYTES);
    let past_disk = (disk_bytes + reserve).saturating_sub(free_bytes(services).await?);
    let past_total = (all_bytes + bytes).saturating_sub(hosting.total_megabytes << 20);
    let excess = Excess {
        own: (own_bytes + bytes).saturating_sub(hosting.account_megabytes << 20),
        overall: past_disk.max(past_total),
    };
    if excess == Excess::default() {
        return Ok(Vec::new());
    }
    let spare = spare_versions(services).await?;
    let no_room = match choose_discards(spare, owner, excess) {
        Ok(chosen) => return Ok(chosen),
        Err(Shortage::Own) => NoRoom(format!(
            "the versions of {owner} that must be kept would take more than {} MiB; make the bot \
             smaller, or ask the organiser to raise account_megabytes",
            hosting.account_megabytes
        )),
        Err(Shortage::Overall) if past_disk >= past_total => NoRoom::on_disk(),
        Err(Shortage::Overall) => NoRoom(format!(
            "the versions of all accounts would take more than {} MiB; ask the organiser to raise \
             total_megabytes",
            hosting.total_megabytes
        )),
    };
    tracing::warn!("an archive of {owner}'s, of {bytes} bytes, is refused: {no_room}");
    Err(no_room.into())
}

async fn free_bytes(services: &Services) -> anyhow::Result<u64> {
    let folder = services.config.data().to_owned();
    services
        .read(move |reader| reader.free_bytes(&folder))
        .await
}

/// The versions that are not in play, and that no tournament has used or may use.
async fn spare_versions(services: &Services) -> anyhow::Result<Vec<Version>> {
    let mut hosted = services.coordinator.tournaments();
    hosted.retain(|handle| handle.headline().plan.hosted);
    // What is stored of a loaded tournament may be behind.
    let (loaded, unloaded): (Vec<_>, Vec<_>) = hosted.into_iter().partition(|it| it.is_loaded());
    let mut stored = services.read(|reader| reader.version_needs()).await?;
    for handle in &loaded {
        stored.remove(&handle.name);
    }
    let mut needs = Vec::new();
    for handle in loaded.into_iter().chain(unloaded) {
        needs.push(match stored.remove(&handle.name) {
            Some(needs) => needs,
            None => handle.change(|it, _| Ok(version_needs(it))).await?,
        });
    }
    Ok(services.versions.spare(&needs))
}
