//! Gives the versions that wait their slots, by turns among accounts. After a restart, it goes on
//! with those that had no verdict.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use matchline_protocol::Name;
use tokio::task::{self, JoinSet};
use tokio::time::{Instant, sleep_until};

use super::judge::{Setback, judge};
use crate::hosting::{Priority, Version, VersionKey, VersionStatus};
use crate::server::hosting::slots::{Claim, Grant, Slot};
use crate::server::services::Services;

/// One slot in this many takes turns with tournaments. Further builds get only slots that no
/// tournament or challenge wants.
const SLOTS_PER_BUILD: usize = 4;
/// The pause before a build that was cut short is tried again. It doubles with each try.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// A version fails once the referee has failed after its replies in this many trials, if another
/// has shown that the referee works. Otherwise one odd reply could hold up a tournament for good.
const MOST_REFEREE_FAILURES: u32 = 3;

struct BuildQueue {
    services: Arc<Services>,
    builds: JoinSet<Result<VersionStatus, Setback>>,
    /// What each task of `builds` is building. An account has one at a time.
    building: HashMap<task::Id, Version>,
    retries: HashMap<VersionKey, Retry>,
    /// When each account's last build ended, since the queue was last empty.
    last_served: HashMap<Name, Instant>,
    /// The games in which a version has passed its trial since the server started.
    proven_games: HashSet<String>,
    request: Option<SlotRequest>,
}

/// It is kept while the queue changes, so that it keeps its place among the other requests.
struct SlotRequest {
    priority: Priority,
    claim: Claim,
    grant: Grant,
}

/// What has become of the tries to build one version.
struct Retry {
    due: Instant,
    pause: Duration,
    /// How many ended because the referee failed after a reply of the bot's.
    referee_failures: u32,
}

/// Runs until the server stops.
pub async fn build_all(services: Arc<Services>) {
    let mut changes = services.versions.changes();
    let mut queue = BuildQueue {
        services: services.clone(),
        builds: JoinSet::new(),
        building: HashMap::new(),
        retries: HashMap::new(),
        last_served: HashMap::new(),
        proven_games: HashSet::new(),
        request: None,
    };
    while !services.coordinator.is_closing() {
        changes.mark_unchanged();
        let now = Instant::now();
        let unbuilt = services.versions.unbuilt_count(&services.config.catalogue);
        if unbuilt == 0 {
            queue.last_served.clear();
        }
        let waiting = unbuilt.saturating_sub(queue.builds.len());
        let next = queue.next(now);
        queue.update_request(next.is_some(), waiting);
        let grant = queue.request.as_mut().map(|request| &mut request.grant);
        let dues = queue.retries.values().map(|retry| retry.due);
        let next_retry = dues.filter(|&due| due > now).min().map(sleep_until);
        tokio::select! {
            Some(slots) = OptionFuture::from(grant) => {
                queue.request = None;
                if let Some((version, slot)) = next.zip(slots.unwrap_or_default().pop()) {
                    queue.start(version, slot);
                }
            }
            Some(ended) = queue.builds.join_next_with_id() => match ended {
                Ok((id, outcome)) => queue.finish(id, outcome),
                Err(panic) => {
                    let setback = Setback::new("the server failed; its log says how");
                    queue.finish(panic.id(), Err(setback));
                }
            },
            Some(()) = OptionFuture::from(next_retry) => {}
            _ = changes.changed() => {}
        }
    }
}

impl BuildQueue {
    /// The oldest version of the account whose turn it is.
    fn next(&self, now: Instant) -> Option<Version> {
        let busy_authors: HashSet<_> = self.building.values().map(|it| &it.name).collect();
        let may_start = |version: &Version| {
            let retry = || self.retries.get(&version.key());
            !busy_authors.contains(&version.name) && retry().is_none_or(|retry| retry.due <= now)
        };
        let last_served = |name: &Name| self.last_served.get(name).copied();
        let catalogue = &self.services.config.catalogue;
        let versions = &self.services.versions;
        versions.next_unbuilt(catalogue, may_start, last_served)
    }

    fn update_request(&mut self, wants_slot: bool, backlog: usize) {
        let priority = self.priority();
        self.request
            .take_if(|request| !wants_slot || request.priority != priority);
        if let Some(request) = &self.request {
            request.claim.set_backlog(backlog);
        } else if wants_slot {
            let claim = self.services.slot_pool.claim(priority);
            let grant = claim.ask(1, backlog);
            self.request = Some(SlotRequest {
                priority,
                claim,
                grant,
            });
        }
    }

    fn priority(&self) -> Priority {
        let share = (self.services.slot_pool.capacity() / SLOTS_PER_BUILD).max(1);
        if self.builds.len() < share {
            Priority::TournamentOrBuild
        } else {
            Priority::FurtherBuild
        }
    }

    fn start(&mut self, version: Version, slot: Slot) {
        let retry = self.retries.get(&version.key());
        let referee_failures = retry.map_or(0, |retry| retry.referee_failures);
        let blames_replies = referee_failures + 1 >= MOST_REFEREE_FAILURES
            && self.proven_games.contains(&version.game);
        let build = judge(self.services.clone(), version.clone(), slot, blames_replies);
        self.building.insert(self.builds.spawn(build).id(), version);
    }

    fn finish(&mut self, id: task::Id, outcome: Result<VersionStatus, Setback>) {
        let Some(version) = self.building.remove(&id) else {
            return;
        };
        let now = Instant::now();
        self.last_served.insert(version.name.clone(), now);
        let earlier = self.retries.remove(&version.key());
        let setback = match outcome {
            Ok(VersionStatus::Ready) => {
                self.proven_games.insert(version.game);
                return;
            }
            Ok(_) => return,
            Err(setback) => setback,
        };
        let (pause, referee_failures) = earlier.map_or((FIRST_PAUSE, 0), |earlier| {
            (
                LONGEST_PAUSE.min(2 * earlier.pause),
                earlier.referee_failures,
            )
        });
        let retry = Retry {
            due: now + pause,
            pause,
            referee_failures: referee_failures + u32::from(setback.followed_a_reply),
        };
        self.retries.insert(version.key(), retry);
        tracing::warn!(
            why = setback.why,
            "the build of {} was cut short",
            version.title()
        );
        self.services.versions.note_setback(&version, setback.why);
    }
}
