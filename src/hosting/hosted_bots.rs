//! Each player's hosted bots, and which of their versions is in play.

use std::collections::{HashMap, HashSet};

use matchline_protocol::Name;

use super::version_index::VersionIndex;
use super::versions::{BotFlags, Lack, Version, VersionNeeds, VersionStatus};

#[derive(Default)]
pub struct HostedBot {
    pub flags: BotFlags,
    /// The oldest first.
    pub versions: Vec<Version>,
}

#[derive(Default)]
pub struct HostedBots {
    by_game: HashMap<String, HashMap<Name, HostedBot>>,
    index: VersionIndex,
}

impl HostedBot {
    /// The latest ready version that had been handed in by then, unless the bot is disabled.
    pub fn in_play_at(&self, unix_ms: i64) -> Option<&Version> {
        self.latest_ready_at(unix_ms)
            .filter(|_| !self.flags.is_disabled)
    }

    pub fn latest_ready_at(&self, unix_ms: i64) -> Option<&Version> {
        self.versions.iter().rfind(|version| {
            version.status == VersionStatus::Ready && version.submitted_ms <= unix_ms
        })
    }

    pub fn in_play(&self) -> Option<&Version> {
        self.in_play_at(i64::MAX)
    }

    pub fn version(&self, number: u32) -> Option<&Version> {
        self.versions.get((number as usize).checked_sub(1)?)
    }

    /// Whether a build that has not ended could change which version was the latest ready one then.
    pub fn awaits_build_at(&self, unix_ms: i64) -> bool {
        let candidate = self.versions.iter().rfind(|version| {
            version.status != VersionStatus::Failed && version.submitted_ms <= unix_ms
        });
        candidate.is_some_and(Version::is_building)
    }
}

impl HostedBots {
    pub fn bot(&self, game: &str, name: &Name) -> Option<&HostedBot> {
        self.by_game.get(game)?.get(name)
    }

    pub fn bots(&self, game: &str) -> impl Iterator<Item = (&Name, &HostedBot)> {
        self.by_game.get(game).into_iter().flatten()
    }

    pub fn bot_count(&self, game: &str) -> usize {
        self.by_game.get(game).map_or(0, HashMap::len)
    }

    pub fn version(&self, game: &str, name: &Name, number: u32) -> Option<&Version> {
        self.bot(game, name)?.version(number)
    }

    pub fn is_baseline(&self, name: &Name) -> bool {
        self.bots_of(name).any(|bot| bot.flags.is_baseline)
    }

    /// `None` if the player has a version in play as of that Unix time.
    pub fn lack_at(&self, game: &str, name: &Name, unix_ms: i64) -> Option<Lack> {
        let Some(bot) = self.bot(game, name).filter(|bot| !bot.versions.is_empty()) else {
            return Some(Lack::Absent);
        };
        if bot.flags.is_disabled {
            Some(Lack::Disabled)
        } else if bot.in_play_at(unix_ms).is_some() {
            None
        } else if bot.awaits_build_at(unix_ms) {
            Some(Lack::Building)
        } else if bot.in_play().is_some() || bot.awaits_build_at(i64::MAX) {
            Some(Lack::Late)
        } else {
            Some(Lack::Broken)
        }
    }

    /// What the archives of all versions take.
    pub fn stored_bytes(&self) -> u64 {
        self.index.stored_bytes()
    }

    pub fn has_archive(&self, digest: &str) -> bool {
        self.index.has_archive(digest)
    }

    pub fn unbuilt_count(&self, game: &str) -> usize {
        self.index.unbuilt_count(game)
    }

    /// The versions that have no verdict, the oldest first.
    pub fn unbuilt(&self, game: &str) -> impl Iterator<Item = &Version> {
        let unbuilt = self.index.unbuilt(game);
        unbuilt.filter_map(move |(name, number)| self.version(game, name, number))
    }

    /// The versions whose files may go: they have their verdicts, are not the latest ready ones,
    /// and no tournament needs them.
    pub fn spare(&self, needs: &[VersionNeeds]) -> Vec<Version> {
        let mut spare = Vec::new();
        for (game, bots) in &self.by_game {
            let needs = needs.iter().filter(|needs| needs.game == *game);
            let pinned: HashSet<_> = needs.clone().flat_map(|needs| &needs.pinned).collect();
            let mut moments: HashSet<_> =
                needs.flat_map(|needs| needs.deadlines_ms.clone()).collect();
            moments.insert(i64::MAX);
            for (name, bot) in bots {
                let in_play = moments
                    .iter()
                    .filter_map(|&moment| bot.latest_ready_at(moment));
                let in_play: HashSet<_> = in_play.map(|version| version.number).collect();
                let is_spare = |version: &&Version| {
                    !version.is_building()
                        && !version.is_discarded
                        && !in_play.contains(&version.number)
                        && !pinned.contains(&(name.clone(), version.number))
                };
                spare.extend(bot.versions.iter().filter(is_spare).cloned());
            }
        }
        spare
    }

    /// A player's versions in all games.
    pub fn versions_of(&self, name: &Name) -> impl Iterator<Item = &Version> {
        self.bots_of(name).flat_map(|bot| &bot.versions)
    }

    /// A player's bots in all games.
    pub fn bots_of(&self, name: &Name) -> impl Iterator<Item = &HostedBot> {
        self.by_game.values().filter_map(|bots| bots.get(name))
    }

    /// Takes out a player's bots in all games, and returns their versions.
    pub fn remove(&mut self, name: &Name) -> Vec<Version> {
        let bots = self.by_game.values_mut();
        bots.filter_map(|bots| bots.remove(name))
            .flat_map(|bot| bot.versions)
            .inspect(|version| self.index.remove(version))
            .collect()
    }

    /// Adds the next version, or replaces one whose status has changed.
    pub fn put(&mut self, version: Version) {
        let bots = self.by_game.entry(version.game.clone()).or_default();
        let versions = &mut bots.entry(version.name.clone()).or_default().versions;
        let earlier = versions.get_mut(version.number as usize - 1);
        if let Some(earlier) = &earlier {
            self.index.remove(earlier);
        }
        self.index.add(&version);
        match earlier {
            Some(earlier) => *earlier = version,
            None => versions.push(version),
        }
    }

    pub fn flags_mut(&mut self, game: &str, name: &Name) -> &mut BotFlags {
        let bots = self.by_game.entry(game.into()).or_default();
        &mut bots.entry(name.clone()).or_default().flags
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::Random;

    #[test]
    fn the_index_agrees_with_the_versions_after_any_changes() {
        let mut random = Random::new(1, "changes");
        let mut bots = HostedBots::default();
        for step in 0..400 {
            let name = Name::resembling("p", random.below(5) + 1);
            let own: Vec<_> = bots.versions_of(&name).cloned().collect();
            let digest = random.below(30).to_string();
            match (random.below(12), own.get(random.below(own.len() + 1))) {
                (0, _) => drop(bots.remove(&name)),
                (1..=2, Some(version)) => bots.put(Version {
                    is_discarded: true,
                    ..version.clone()
                }),
                (3..=7, Some(version)) => bots.put(Version {
                    status: VersionStatus::Ready,
                    built: Some(digest),
                    bytes: version.bytes + 7,
                    ..version.clone()
                }),
                _ => bots.put(Version {
                    bytes: 100,
                    ..Version::new("go", name, own.len() as u32 + 1, digest, step)
                }),
            }
            let mut all: Vec<_> = bots.bots("go").flat_map(|(_, bot)| &bot.versions).collect();
            let bytes: u64 = all.iter().map(|version| version.stored_bytes()).sum();
            assert_eq!(bots.stored_bytes(), bytes);
            let digests: HashSet<_> = all.iter().flat_map(|version| version.archives()).collect();
            for digest in (0..30).map(|digest| digest.to_string()) {
                assert_eq!(bots.has_archive(&digest), digests.contains(&*digest));
            }
            all.retain(|version| version.is_building());
            all.sort_by_key(|version| version.submitted_ms);
            assert_eq!(bots.unbuilt_count("go"), all.len());
            assert_eq!(Vec::from_iter(bots.unbuilt("go")), all);
        }
    }
}
