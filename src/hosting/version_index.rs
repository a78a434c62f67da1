//! What each hand-in asks about all versions, kept up to date so that none need go through them.

use std::collections::{BTreeSet, HashMap};

use matchline_protocol::Name;

use super::versions::Version;

#[derive(Default)]
pub struct VersionIndex {
    stored_bytes: u64,
    /// For each digest of a stored archive, how often versions have it.
    archive_uses: HashMap<String, usize>,
    /// By game, the versions that have no verdict.
    unbuilt: HashMap<String, BTreeSet<QueuePlace>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueuePlace {
    submitted_ms: i64,
    name: Name,
    number: u32,
}

impl QueuePlace {
    fn of(version: &Version) -> Self {
        Self {
            submitted_ms: version.submitted_ms,
            name: version.name.clone(),
            number: version.number,
        }
    }
}

impl VersionIndex {
    pub fn add(&mut self, version: &Version) {
        self.stored_bytes += version.stored_bytes();
        for digest in version.archives() {
            *self.archive_uses.entry(digest.into()).or_default() += 1;
        }
        if version.is_building() {
            let queue = self.unbuilt.entry(version.game.clone()).or_default();
            queue.insert(QueuePlace::of(version));
        }
    }

    /// The version must be as it was added.
    pub fn remove(&mut self, version: &Version) {
        self.stored_bytes -= version.stored_bytes();
        for digest in version.archives() {
            match self.archive_uses.get_mut(digest) {
                Some(uses @ 2..) => *uses -= 1,
                _ => drop(self.archive_uses.remove(digest)),
            }
        }
        if let Some(queue) = self.unbuilt.get_mut(&version.game) {
            queue.remove(&QueuePlace::of(version));
        }
    }

    pub fn stored_bytes(&self) -> u64 {
        self.stored_bytes
    }

    pub fn has_archive(&self, digest: &str) -> bool {
        self.archive_uses.contains_key(digest)
    }

    pub fn unbuilt_count(&self, game: &str) -> usize {
        self.unbuilt.get(game).map_or(0, BTreeSet::len)
    }

    /// The author and the number of each version that has no verdict, the oldest first.
    pub fn unbuilt(&self, game: &str) -> impl Iterator<Item = (&Name, u32)> {
        let queue = self.unbuilt.get(game).into_iter().flatten();
        queue.map(|place| (&place.name, place.number))
    }
}
