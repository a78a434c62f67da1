//! Gives each version that waits a slot, and stores its verdict. After a restart, it goes on with
//! those that had none.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::task::JoinSet;

use super::build::{Judgement, build_and_try};
use crate::hosting::{Priority, Status, Version};
use crate::server::services::Services;
use crate::server::slots::Slot;
use crate::store::{Change, HostedChange};

/// At most one slot in this many builds, so that uploads cannot starve a tournament.
const SLOTS_PER_BUILD: usize = 4;
/// After so many failures of its workers, the cause is likelier in the version.
const MOST_TRIES: u32 = 5;

pub async fn build_all(services: Arc<Services>) {
    let coordinator = &services.coordinator;
    let mut changes = coordinator.shelf_changes();
    let mut builds = JoinSet::new();
    let mut building: HashMap<tokio::task::Id, Version> = HashMap::new();
    let mut tries: HashMap<(String, i64), u32> = HashMap::new();
    while !coordinator.is_closing() {
        changes.mark_unchanged();
        let mut waiting = coordinator.unbuilt_versions();
        waiting.retain(|version| !building.values().any(|other| other == version));
        if waiting.is_empty() && builds.is_empty() {
            tries.clear();
        }
        let has_room = builds.len() < (coordinator.pool.capacity() / SLOTS_PER_BUILD).max(1);
        let claim = coordinator.pool.claim(Priority::TournamentOrBuild);
        tokio::select! {
            Ok(mut slots) = async { claim.ask(1, waiting.len()).await }, if has_room && !waiting.is_empty() => {
                let Some(slot) = slots.pop() else { continue };
                let version = waiting.swap_remove(0);
                let tries = tries.entry((version.sha256.clone(), version.submitted_ms)).or_default();
                *tries += 1;
                let build = builds.spawn(judge(services.clone(), version.clone(), slot, *tries >= MOST_TRIES));
                building.insert(build.id(), version);
            }
            Some(ended) = builds.join_next_with_id() => {
                building.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
            }
            _ = changes.changed() => {}
        }
    }
}

/// Leaves the version waiting if its worker fails, unless this is its last try.
async fn judge(services: Arc<Services>, mut version: Version, slot: Slot, is_last_try: bool) {
    // The upload is fetched from the store.
    let _ = services
        .store
        .submit(Change::Barrier)
        .stored_or_lost()
        .await;
    let title = format!("{} {}@{}", version.game, version.name, version.number);
    let Judgement { built, log } = match build_and_try(&services, &version, slot).await {
        Ok(judgement) => judgement,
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
            Judgement { built: None, log }
        }
    };
    version.status = if built.is_some() {
        Status::Ready
    } else {
        Status::Failed
    };
    version.built = built.as_ref().map(|built| built.digest.clone());
    version.bytes += built.as_ref().map_or(0, |built| built.bytes.len() as u64);
    let change = HostedChange::Version {
        version: version.clone(),
        bundle: built,
        log,
    };
    if services
        .store
        .submit(Change::Hosted(change))
        .stored_or_lost()
        .await
        .is_ok()
    {
        tracing::info!(status = version.status.word(), "{title} has its verdict");
        services.coordinator.publish_verdict(version);
    }
}
