//! Gives each version that waits a slot, and stores its verdict. After a restart, it goes on with
//! those that had none.

use std::collections::HashMap;
use std::sync::Arc;

use matchline_protocol::Name;
use tokio::task::{self, JoinSet};

use super::build::{BuildResult, build_and_try};
use crate::hosting::{Priority, Version, VersionStatus};
use crate::server::hosting::slots::Slot;
use crate::server::services::Services;
use crate::store::{Change, HostedChange};

/// At most one slot in this many builds, so that uploads cannot starve a tournament.
const SLOTS_PER_BUILD: usize = 4;
/// After this many tries have lost their workers, the version itself is the likelier cause.
pub const MOST_TRIES: u32 = 5;

struct BuildQueue {
    services: Arc<Services>,
    builds: JoinSet<()>,
    /// What each task of `builds` is building.
    building: HashMap<task::Id, Version>,
    /// How often each version has been given a slot.
    tries: HashMap<VersionKey, u32>,
}

#[derive(PartialEq, Eq, Hash)]
struct VersionKey {
    game: String,
    name: Name,
    number: u32,
}

/// Runs until the server stops.
pub async fn build_all(services: Arc<Services>) {
    let mut changes = services.versions.changes();
    let mut queue = BuildQueue {
        services: services.clone(),
        builds: JoinSet::new(),
        building: HashMap::new(),
        tries: HashMap::new(),
    };
    while !services.coordinator.is_closing() {
        changes.mark_unchanged();
        let waiting = queue.waiting();
        if waiting.is_empty() && queue.builds.is_empty() {
            queue.tries.clear();
        }
        let may_start = !waiting.is_empty() && queue.has_room();
        let claim = services.slot_pool.claim(Priority::TournamentOrBuild);
        // `select!` evaluates even a disabled branch. The async block asks only when it is polled.
        let grant = async { claim.ask(1, waiting.len()).await };
        tokio::select! {
            Ok(mut slots) = grant, if may_start => {
                if let Some(slot) = slots.pop() {
                    queue.start(waiting[0].clone(), slot);
                }
            }
            Some(ended) = queue.builds.join_next_with_id() => {
                let id = match ended {
                    Ok((id, ())) => id,
                    Err(panic) => panic.id(),
                };
                queue.building.remove(&id);
            }
            _ = changes.changed() => {}
        }
    }
}

impl BuildQueue {
    /// The oldest first.
    fn waiting(&self) -> Vec<Version> {
        let catalogue = &self.services.config.catalogue;
        let mut waiting = self.services.versions.unbuilt(catalogue);
        waiting.retain(|version| !self.building.values().any(|other| other == version));
        waiting
    }

    fn has_room(&self) -> bool {
        let most_builds = (self.services.slot_pool.capacity() / SLOTS_PER_BUILD).max(1);
        self.builds.len() < most_builds
    }

    fn start(&mut self, version: Version, slot: Slot) {
        let key = VersionKey {
            game: version.game.clone(),
            name: version.name.clone(),
            number: version.number,
        };
        let tries = self.tries.entry(key).or_default();
        *tries += 1;
        let is_last_try = *tries >= MOST_TRIES;
        let build = judge(self.services.clone(), version.clone(), slot, is_last_try);
        self.building.insert(self.builds.spawn(build).id(), version);
    }
}

/// Leaves the version waiting if its worker fails, unless this is its last try.
async fn judge(services: Arc<Services>, mut version: Version, slot: Slot, is_last_try: bool) {
    // The worker fetches the upload from the store, so it must be committed first.
    let barrier = services.store.submit(Change::Barrier);
    let _ = barrier.stored_or_lost().await;
    let title = format!("{} {}@{}", version.game, version.name, version.number);
    let BuildResult { built, log } = match build_and_try(&services, &version, slot).await {
        Ok(result) => result,
        Err(why) => {
            tracing::warn!(
                why = format!("{why:#}"),
                "the build of {title} was cut short"
            );
            if !is_last_try || services.coordinator.is_closing() {
                return;
            }
            let log = format!(
                "The server could not build it in {MOST_TRIES} tries: {why:#}\nTell the organiser."
            );
            BuildResult { built: None, log }
        }
    };
    // The signal that stops the server may have ended the build too. It is tried again after the
    // restart.
    if built.is_none() && services.signalled_at.initialized() {
        return;
    }
    version.status = if built.is_some() {
        VersionStatus::Ready
    } else {
        VersionStatus::Failed
    };
    version.built = built.as_ref().map(|built| built.digest.clone());
    version.bytes += built.as_ref().map_or(0, |built| built.bytes.len() as u64);
    let change = HostedChange::Version {
        version: version.clone(),
        bundle: built,
        log,
    };
    let receipt = services.store.submit(Change::Hosted(change));
    if receipt.stored_or_lost().await.is_ok() {
        tracing::info!(status = version.status.word(), "{title} has its verdict");
        services.coordinator.publish_verdict(version);
    }
}
